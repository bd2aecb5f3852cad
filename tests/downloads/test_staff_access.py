"""What staff may open of other people's downloads, and what the log says of it."""

from datetime import timedelta

import pytest
from django.contrib.admin.models import LogEntry
from django.db.models import F

from downloads.models import DownloadTask, Status
from social import services
from tests.downloads.api.conftest import Script
from tests.downloads.console.pages import CHINESE, LOG, staff_who_may, words_of
from tests.downloads.queue.batches import submit_batch
from tests.downloads.refreshing.steps import CHANNEL, add_channel
from tests.helpers import add_video, exported, reloaded, submit, work_off


@pytest.fixture
def task(api, owner):
    return exported(owner, add_video(api, 3))


@pytest.fixture
def batch(api, owner):
    add_channel(api, 2)
    work = submit_batch(owner, [CHANNEL])
    work_off()
    return reloaded(work)


@pytest.fixture
def answers(signed_in):
    """The statuses of every way to read a download, on the site and through the API."""

    def read(user, work):
        browser, script, page = signed_in(user), Script(user), work.get_absolute_url()
        name = f"/downloads/{work.key}"
        responses = [
            *(browser.get(page + each) for each in ("", "status/", "summary/", "file/")),
            *(script.send("get", name + each) for each in ("", "/comments", "/videos", "/file")),
        ]
        return {each.status_code for each in responses}

    return read


def logged():
    entries = LogEntry.objects.order_by("pk")
    return list(entries.values_list("user__username", "change_message", "object_repr"))


@pytest.mark.parametrize(
    ("permissions", "statuses"),
    [
        ((), [404, 404]),
        (("view_watch", "view_user", "view_share"), [404, 404]),
        (("view_downloadtask",), [200, 200]),
        (("change_downloadtask",), [200, 200]),
    ],
)
def test_one_permission_opens_every_kind_of_download(task, batch, answers, permissions, statuses):
    junior = staff_who_may(*permissions)
    assert [answers(junior, each) for each in (task, batch)] == [{each} for each in statuses]
    assert len(logged()) == statuses.count(200)


def test_a_permission_counts_only_for_staff(task, answers):
    former = staff_who_may("view_downloadtask")
    former.is_staff = False
    former.save()
    assert answers(former, task) == {404}


def test_an_hour_of_looking_is_one_entry(task, staff, answers, signed_in):
    answers(staff, task), answers(staff, task)
    assert logged() == [("staff", "Opened", f"task {task.pk} · owner")]
    page = signed_in(staff).get(LOG, headers=CHINESE)
    assert f"staff 已打开 任务 {task.pk}" in words_of(page, "table", "result_list")


@pytest.mark.parametrize("shift", [timedelta(minutes=-61), timedelta(days=1)])
def test_an_old_entry_or_one_from_a_fast_clock_hides_no_visit(task, staff, signed_in, shift):
    signed_in(staff).get(f"/tasks/{task.pk}/file/")
    LogEntry.objects.update(action_time=F("action_time") + shift)
    Script(staff).get(f"/downloads/task-{task.pk}/comments")
    assert len(logged()) == 2


def test_copying_and_cancelling_are_logged_too(api, task, owner, staff, signed_in):
    waiting = submit(owner, add_video(api, id="otherVideo1"))
    signed_in(staff).post(f"/tasks/{task.pk}/export/", {"format": "csv"})
    Script(staff).expect(200, "post", f"/downloads/task-{waiting.pk}/cancel")
    assert logged() == [
        ("staff", "Asked for a copy", f"task {task.pk} · owner"),
        ("staff", "Cancelled", f"task {waiting.pk} · owner"),
    ]


def test_only_what_takes_the_powers_of_staff_is_logged(api, task, owner, staff, answers):
    own = exported(staff, add_video(api, id="otherVideo1"))
    services.share(task, "EVERYONE")
    assert answers(staff, own) == answers(staff, task) == answers(owner, task) == {200}
    assert logged() == []
    services.share(task, "FRIENDS")
    assert (answers(staff, task), len(logged())) == ({200}, 1)


@pytest.mark.parametrize("permissions", [(), ("view_downloadtask",)])
def test_the_text_of_an_error_needs_the_permission_too(api, signed_in, permissions):
    junior = staff_who_may(*permissions)
    own = submit(junior, add_video(api))
    DownloadTask.objects.update(status=Status.FAILED, last_error="a server's secret")
    page = signed_in(junior).get(own.get_absolute_url())
    assert ("s secret" in page.text) == bool(permissions)


@pytest.mark.parametrize("permissions", [(), ("view_downloadtask",)])
def test_so_does_the_fix_for_a_pause(api, owner, signed_in, settings, permissions):
    settings.YOUTUBE_API_KEY = "a-wrong-key"
    exported(owner, add_video(api))
    home = signed_in(staff_who_may(*permissions)).get("/")
    assert home.context["pause"].message in home.text.replace("&#x27;", "'")
    assert ("<code>" in pause_on(home)) == bool(permissions)


def pause_on(home):
    return home.text.partition('id="pause"')[2].partition("</div>")[0]


def test_only_me_says_who_else_can_open_it(task, owner, signed_in):
    page = signed_in(owner).get(task.get_absolute_url()).text
    assert "Staff who may view" in page.partition("Only me")[2].partition("Friends")[0]
