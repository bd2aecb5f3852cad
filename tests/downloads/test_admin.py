import re
from datetime import UTC, datetime

import pytest
from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import Permission, User
from django.db import connection
from django.test.utils import CaptureQueriesContext

from downloads import jobs
from downloads.links import Kind, Link
from downloads.models import DownloadTask, QueueControl, Status
from downloads.models.conditions import Conditions
from downloads.queue import claim
from tests.helpers import add_video, exported, reloaded, submit, submit_links
from tests.standin import Fault

pytestmark = pytest.mark.slow

LIST = "/admin/downloads/downloadtask/"


@pytest.fixture
def console(staff, signed_in):
    return signed_in(staff)


@pytest.fixture
def tasks(api, owner, friend):
    done = exported(owner, add_video(api, id="doneVideo01", title="Finished 完成"))
    return done, submit(friend, add_video(api, id="waitVideo01"))


def act(client, action, tasks):
    chosen = {"action": action, "_selected_action": [task.pk for task in tasks]}
    return client.post(LIST, chosen, follow=True)


def listed(client, query):
    return list(client.get(f"{LIST}?{query}").context["cl"].result_list)


def test_the_console_shows_the_queue(console, tasks):
    claim()
    page = console.get(LIST)
    overview = page.context["cl"].overview
    assert {status: n for status, n in overview.counts.items() if n} == {"DOING": 1, "SUCCESS": 1}
    assert f"{overview.units_today} / 10,000" in page.text
    assert "waitVideo01</a> (friend)" in page.text
    assert "workers are silent" in page.text
    jobs.poll()
    assert "workers are silent" not in console.get(LIST).text


def test_staff_pause_and_resume(console):
    assert "Resume the queue" in console.post(f"{LIST}pause/", follow=True).text
    assert QueueControl.current().paused_by_staff
    console.post(f"{LIST}resume/")
    assert not QueueControl.current().paused_by_staff
    assert LogEntry.objects.count() == 2
    assert console.get("/admin/").status_code == 200


def test_actions_are_logged_and_report_what_they_skipped(console, tasks):
    done, waiting = tasks
    page = act(console, "cancel", tasks)
    assert "Cancelled: 1 row." in page.text
    assert f"Skipped 1 (task {done.pk}): It has already finished." in page.text
    assert "Retried: 1 row." in act(console, "retry", tasks).text
    assert "Expired: 2 rows." in act(console, "expire", tasks).text
    assert not done.file.storage.exists(done.file.name)
    log = LogEntry.objects.filter(object_id=waiting.pk).order_by("pk")
    assert [entry.change_message for entry in log] == ["Cancelled", "Retried", "Expired"]


def test_looking_is_not_enough_to_act(tasks, signed_in):
    viewer = User.objects.create_user("viewer", is_staff=True)
    viewer.user_permissions.add(Permission.objects.get(codename="view_downloadtask"))
    client = signed_in(viewer)
    act(client, "cancel", tasks)
    assert client.post(f"{LIST}pause/").status_code == 403
    assert reloaded(tasks[1]).status == Status.WAITING


def test_rows_are_read_only_yet_their_owner_can_be_deleted(console, tasks):
    done = tasks[0]
    for url in ("add/", f"{done.pk}/change/", f"{done.pk}/delete/"):
        assert console.post(LIST + url, {"post": "yes"}).status_code == 403
    console.post(f"/admin/auth/user/{done.user_id}/delete/", {"post": "yes"})
    assert list(DownloadTask.objects.all()) == [tasks[1]]


def test_a_tasks_page_shows_conditions_attempts_and_the_last_error(console, api, owner):
    api.inject(Fault.UNKNOWN_REASON, times=None)
    task = exported(owner, add_video(api), newest=12)
    page = console.get(f"{LIST}{task.pk}/change/").text
    for words in ["&quot;newest&quot;: 12", "Attempts without progress", "HTTP 403 somethingNew"]:
        assert words in page


def test_a_batch_has_its_pages(console, owner):
    batch = submit_links(owner, [Link(Kind.HANDLE, "someone")], Conditions())
    assert f"batch {batch.pk}" in console.get("/admin/downloads/batch/").text
    assert "someone" in console.get(f"{LIST}{batch.pk}/change/").text


@pytest.mark.parametrize("query", ["q=owner", "q=doneVideo01", "q=完成", "status__exact=SUCCESS"])
def test_search_and_filters(console, tasks, query):
    assert listed(console, query) == [tasks[0]]


def test_the_date_drill_down_follows_the_persons_zone(console, tasks):
    new_year_in_shanghai = datetime(2023, 12, 31, 17, tzinfo=UTC)
    DownloadTask.objects.filter(pk=tasks[0].pk).update(task_create_time=new_year_in_shanghai)
    console.post("/time-zone/", {"time_zone": "Asia/Shanghai"})
    year, month = "task_create_time__year=2024", "task_create_time__month=1"
    assert year in console.get(LIST).text
    assert month in console.get(f"{LIST}?{year}").text
    assert "task_create_time__day=1&" in console.get(f"{LIST}?{year}&{month}").text
    assert listed(console, year) == [tasks[0]]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("", ["2023", "2024"]),
        ("task_create_time__year=2024", ["February 2024", "September 2024"]),
        ("task_create_time__year=2024&task_create_time__month=2", ["February 29"]),
        (
            "task_create_time__year=2024&task_create_time__month=9",
            ["September 7", "September 8", "September 30"],
        ),
        ("q=video000001", ["February 29"]),
        ("q=nobody", []),
    ],
)
def test_the_drill_down_offers_only_dates_with_tasks(console, api, owner, query, expected):
    # Santiago's clocks skipped the midnight that began 8 September.
    times = ["2024-01-01T02:59", "2024-03-01T02:59", "2024-09-08T03:59", "2024-09-08T04:00"]
    for number, time in enumerate([*times, "2024-09-08T20:00", "2024-10-01T02:59"]):
        task = submit(owner, add_video(api, id=f"video{number:06}"))
        DownloadTask.objects.filter(pk=task.pk).update(task_create_time=f"{time}Z")
    console.post("/time-zone/", {"time_zone": "America/Santiago"})
    with CaptureQueriesContext(connection) as made:
        page = console.get(f"{LIST}?{query}").text
    drill_down = page.partition('<nav class="toplinks">')[2].partition("</nav>")[0]
    assert re.findall(r">(\w[^<]*)</a>", drill_down) == expected
    assert not re.search("CONVERT_TZ|django_datetime", str(made.captured_queries))


def test_the_list_costs_no_query_a_row(console, api, owner, tasks):
    def queries():
        with CaptureQueriesContext(connection) as made:
            console.get(LIST)
        return len(made)

    queries()
    with_two = queries()
    for number in range(10):
        submit(owner, add_video(api, id=f"video{number:06}"))
    assert queries() == with_two
