"""A second submission takes nothing away from the first."""

import pytest

from downloads import queue
from downloads.links import Kind, Link
from downloads.models import Sender, Snapshot
from downloads.models.conditions import Conditions
from tests.downloads.queue.batches import links_to, make_videos
from tests.helpers import (
    add_video,
    all_batches,
    ids_in,
    ids_of,
    reloaded,
    true_ids,
    video_tasks,
    work_off,
)


@pytest.fixture
def press(owner, signed_in):
    client = signed_in(owner)

    def post(*videos, **options):
        links = "\n".join(f"youtu.be/{each.id}" for each in videos)
        page = client.post("/", {"links": links, "format": "jsonl", **options}, follow=True)
        return page.context["download"]

    return post


@pytest.mark.parametrize(
    ("first", "second", "is_update"),
    [
        ({}, {"newest": 7}, False),
        ({}, {"no_replies": "on"}, False),
        ({}, {"since": "2025-01-01"}, False),
        ({}, {"order": "relevance"}, False),
        ({"newest": 7}, {"newest": 6}, False),
        ({"newest": 7}, {"no_replies": "on"}, False),
        ({"newest": 7}, {"newest": 8}, True),
        ({"newest": 7, "no_replies": "on"}, {}, True),
        ({}, {"format": "csv"}, True),
    ],
    ids=str,
)
def test_the_form_updates_a_waiting_task_only_to_a_scope_that_covers_it(
    api, press, first, second, is_update
):
    video = add_video(api)
    waiting = press(video, **first)
    assert (press(video, **second) == waiting) == is_update
    assert (reloaded(waiting).conditions != waiting.conditions) == is_update


def test_a_whole_video_and_its_newest_threads_are_two_files_of_one_fetch(api, press):
    video = add_video(api, 20)
    whole, few = press(video), press(video, newest=7)
    work_off()
    assert (ids_of(whole), ids_of(few)) == (true_ids(video), ids_in(list(video.truth())[:7]))
    assert api.count() == video.fewest_units()


@pytest.mark.parametrize("count", [1, 2])
def test_a_double_click_is_one_request(api, press, count):
    links_to(api, videos := make_videos(count))
    assert press(*videos, newest=7) == press(*videos, newest=7)


@pytest.mark.parametrize("count", [1, 2])
def test_the_form_leaves_alone_what_a_script_waits_for(api, owner, press, count):
    links = links_to(api, videos := make_videos(count))
    scripted = queue.submit(
        owner, links, Conditions(format="csv"), sender=Sender.API_WITH_KEY
    ).download
    type(scripted).objects.update(awaited=True)
    assert press(*videos) != scripted
    assert (reloaded(scripted).conditions.format, Snapshot.objects.count()) == ("csv", count)


@pytest.mark.parametrize(("count", "kind"), [(1, video_tasks), (2, all_batches)])
def test_refreshing_two_files_gives_two_and_pressing_twice_gives_no_third(api, owner, count, kind):
    links = links_to(api, make_videos(count))
    files = [
        queue.submit(owner, links, Conditions(format=each), sender=Sender.API_WITH_KEY).download
        for each in ("csv", "jsonl")
    ]
    work_off()
    for each in files * 2:
        queue.refresh(reloaded(each))
    refreshes = kind().filter(refresh=True).order_by("pk")
    assert [each.conditions.format for each in refreshes] == ["csv", "jsonl"]


def test_a_task_in_another_format_does_not_stand_in_for_a_retry(api, owner):
    links = [Link(Kind.VIDEO, add_video(api).id)]
    queue.cancel(cancelled := queue.submit(owner, links, Conditions(format="csv")).download)
    queue.submit(owner, links, Conditions(format="jsonl"))
    queue.retry(cancelled)
    assert cancelled.status == "WAITING"
