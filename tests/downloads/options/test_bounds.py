"""Every front refuses the same values, and a value that an older one let through does no harm."""

from datetime import UTC, datetime

import pytest
from django.core.management import CommandError

from downloads.models import DownloadTask
from downloads.models.conditions import FILTERS, OPTIONS
from tests.downloads.comments.pages import comment, live_in, shown, stored_task, visit
from tests.helpers import about_of, add_video, exported, work_off

from .steps import VIDEO, newest_task, queued_by_command

FLAGS = {each.name: each.command_flags for each in (*FILTERS, *OPTIONS.values())}


def assert_the_command_refuses(values):
    tasks, flags = DownloadTask.objects.count(), [FLAGS[name][0] for name in values]
    with pytest.raises(CommandError, match=f"^{flags[-1]}: ") as refusal:
        queued_by_command(VIDEO, *map("{}={}".format, flags, values.values()))
    assert (refusal.value.returncode, DownloadTask.objects.count()) == (2, tasks)


def test_a_filter_out_of_bounds_is_refused_everywhere(owner, signed_in, script):
    task, client = stored_task(owner, comment("a")), signed_in(owner)
    for values in [
        {"until": "9999-12-31"},
        {"until": "0001-01-01"},
        {"start": "9999-12-31T23:59:59Z"},
        {"start": "1999-12-31T23:59"},
        {"start": "2024-03-02", "until": "2024-03-01"},
        {"least_likes": -1},
        {"least_likes": 10**30},
        {"author": "a" * 201},
    ]:
        assert_the_command_refuses(values)
        assert "errorlist" in visit(client, task, **values)
        address = f"/downloads/task-{task.pk}/comments"
        assert script.refusal("get", address, **values) == (422, "invalid_input")


def test_an_option_out_of_bounds_is_refused_everywhere(owner, signed_in, script):
    client = signed_in(owner)
    for values in [
        {"since": "9999-12-31"},
        {"since": "2999-01-01"},
        {"newest": 10**30},
        {"newest_videos": 5001},
        {"newest": 5, "order": "relevance"},
    ]:
        assert_the_command_refuses(values)
        assert "errorlist" in client.post("/", {"links": VIDEO, **values}).text
        body = {"links": [VIDEO], **values}
        assert script.refusal("post", "/downloads", body) == (422, "invalid_input")


def test_a_day_before_youtube_means_its_first_everywhere(owner, signed_in, script):
    queued_by_command(VIDEO, "--since=0001-01-01")
    signed_in(owner).post("/", {"links": "otherVideo1", "since": "0001-01-01"})
    script.submit("thirdVideo1", since="0001-01-01")
    found = [each.conditions.since for each in DownloadTask.objects.all()]
    assert found == [datetime(2005, 1, 1, tzinfo=UTC)] * 3


def test_a_day_in_a_pages_address_is_shown_as_a_minute(signed_in, owner):
    task = stored_task(
        owner, comment("in", at="2024-03-09T23:59:30"), comment("b", at="2024-03-10")
    )
    page = visit(signed_in(owner), task, until="2024-03-09")
    assert (shown(page), 'name="until" value="2024-03-09T23:59"' in page) == (["in"], True)


@pytest.mark.parametrize(
    ("zone", "stored"),
    [
        ("Asia/Shanghai", {"filters": {"until": "9999-12-31T23:59:59.999999+00:00"}}),
        ("America/New_York", {"since": "0001-01-01T00:00:00+00:00"}),
        ("America/New_York", {"fixed_filters": [{"start": "0001-01-01T00:00:00+00:00"}]}),
    ],
    ids=["until", "since", "start"],
)
def test_a_stored_time_that_a_zone_cannot_show_breaks_nothing(
    api, owner, signed_in, script, zone, stored
):
    task, client = exported(owner, video := add_video(api, 3), format="xlsx"), signed_in(owner)
    DownloadTask.objects.update(task_conditions=task.task_conditions | stored)
    live_in(owner, zone)
    client.post(f"{task.get_absolute_url()}refresh/")
    work_off()
    new = newest_task()
    assert (new != task, about_of(new)["Rows here"]) == (True, video.comment_count)
    visit(client, "/")
    for each in (task, new):
        page = visit(client, each)
        assert shown(page)
        visit(client, f"{each.get_absolute_url()}summary/")
        assert script.get(f"/downloads/task-{each.pk}")["file_name"].endswith(".xlsx")
        assert script.get(f"/downloads/task-{each.pk}/comments")["count"] == video.comment_count


def test_a_zone_with_a_long_name_is_refused(script):
    values = {"time_zone": "a/" * 1500 + "a"}
    assert_the_command_refuses(values)
    body = {"links": [VIDEO], **values}
    assert script.refusal("post", "/downloads", body) == (422, "invalid_input")
