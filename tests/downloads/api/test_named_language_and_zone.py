"""A language or a zone that was named stays, and one that was not follows the account."""

import pytest
from django.core.management import call_command

from downloads import queue
from downloads.models import DownloadTask
from project.models import Preferences
from tests.helpers import (
    add_video,
    all_batches,
    content_of,
    reloaded,
    sheets_of,
    video_tasks,
    work_off,
)

CHOSEN = {"language": "zh-hans", "time_zone": "Asia/Shanghai"}
NAMED = {"language": "en", "time_zone": "Asia/Tokyo"}
READING = {"format": "xlsx", "layout": "reading"}
CHINESE_BROWSER = {"Accept-Language": "zh-CN"}


def newest(kind):
    return kind().latest("pk")


def written_in(work):
    work_off()
    *_, (name, facts) = sheets_of(content_of(work)).items()
    [zone] = [row[1] for row in facts if row[0] in ("Time zone", "时区")]
    return {"language": "en" if name == "About" else "zh-hans", "time_zone": zone}


@pytest.fixture
def ask(api, script):
    def ask(kind, **options):
        videos = [add_video(api, 2, id=f"testVideo0{n}") for n in range(1 + (kind is all_batches))]
        script.submit(*(each.id for each in videos), **options)
        return newest(kind)

    return ask


@pytest.mark.parametrize("named", [{}, NAMED, {"time_zone": "UTC"}], ids=["none", "both", "utc"])
@pytest.mark.parametrize("kind", [video_tasks, all_batches])
def test_each_later_file_goes_by_it(ask, script, owner, signed_in, kind, named):
    first, browser = ask(kind, **READING, **named), signed_in(owner)
    page, address = (
        first.get_absolute_url(),
        f"/downloads/{'batch' if kind is all_batches else 'task'}",
    )
    queue.cancel(first)
    Preferences.objects.create(user=owner, **CHOSEN)
    steps = {
        "retry": lambda: browser.post(f"{page}retry/"),
        "refresh": lambda: browser.post(f"{page}refresh/"),
        "export": lambda: browser.post(f"{page}export/", READING),
        "the API's refresh": lambda: script.expect(202, "post", f"{address}-{first.pk}/refresh"),
        "the API's export": lambda: script.send("post", f"{address}-{first.pk}/export", READING),
    }
    found = {}
    for name, step in steps.items():
        step()
        found[name] = written_in(newest(kind))
    assert found == dict.fromkeys(steps, CHOSEN | named)
    assert kind().count() == len(steps)


@pytest.mark.parametrize("action", ["retry", "refresh"])
def test_the_owners_browser_decides_until_they_choose_a_language(ask, owner, signed_in, action):
    task = ask(video_tasks, **READING)
    queue.cancel(task)
    signed_in(owner).post(f"{task.get_absolute_url()}{action}/", headers=CHINESE_BROWSER)
    assert written_in(newest(video_tasks))["language"] == "zh-hans"


def test_the_browser_of_staff_who_retry_does_not(ask, staff, signed_in):
    task = ask(video_tasks, **READING)
    queue.cancel(task)
    signed_in(staff).post(f"{task.get_absolute_url()}retry/", headers=CHINESE_BROWSER)
    assert written_in(task)["language"] == "en"


def test_a_language_outlasts_a_format_that_has_none(ask, script):
    task = ask(video_tasks, format="csv", language="zh-hans", time_zone="Asia/Tokyo")
    work_off()
    script.expect(202, "post", f"/downloads/task-{task.pk}/export", READING | {"time_zone": "UTC"})
    assert written_in(newest(video_tasks)) == {"language": "zh-hans", "time_zone": "UTC"}


@pytest.mark.parametrize("flags", [[], ["--language=en", "--time-zone=asia/tokyo"]])
def test_what_a_command_named_stays(api, owner, flags):
    video = add_video(api, 2)
    call_command("export", video.id, "--user=owner", "--layout=reading", "--no-wait", *flags)
    queue.cancel(task := newest(video_tasks))
    Preferences.objects.create(user=owner, **CHOSEN)
    call_command("queue", "retry", task.pk)
    assert written_in(task) == (NAMED if flags else CHOSEN)


def test_a_watch_keeps_what_its_download_named(ask, owner, signed_in):
    task, browser = ask(video_tasks, time_zone="Asia/Tokyo"), signed_in(owner)
    work_off()
    browser.post(f"{task.get_absolute_url()}watch/", {"every": "day"})
    work_off()
    Preferences.objects.create(user=owner, **CHOSEN)
    browser.post(f"{newest(all_batches).get_absolute_url()}export/", READING)
    assert written_in(newest(all_batches)) == {"language": "zh-hans", "time_zone": "Asia/Tokyo"}


def test_what_someone_else_named_does_not_count(ask, staff, signed_in):
    task = ask(video_tasks, **READING, **NAMED)
    work_off()
    Preferences.objects.create(user=staff, **CHOSEN)
    signed_in(staff).post(f"{task.get_absolute_url()}export/", READING)
    assert written_in(newest(video_tasks)) == CHOSEN


def test_an_older_download_keeps_what_its_account_has_not_chosen(ask, owner):
    task = ask(video_tasks)
    stored = READING | CHOSEN | {"order": "time"}
    DownloadTask.objects.update(task_conditions=stored)
    assert written_in(task) == CHOSEN
    Preferences.objects.create(user=owner, time_zone="Europe/Berlin")
    again = queue.refresh(reloaded(task)).download
    assert written_in(again) == {"language": "zh-hans", "time_zone": "Europe/Berlin"}
