import multiprocessing
import time

import pytest
from django.db import connections

from downloads.demo.standin import FakePlaylist, FakeVideo
from downloads.links import Kind, Link
from downloads.models import DownloadTask, Snapshot
from downloads.models.conditions import Conditions
from tests.faults import evidence
from tests.faults.steps import PATIENCE, add_pages, assert_ends_whole, start_worker, wait_for_pages
from tests.helpers import reloaded, submit, submit_links, wait_until


@pytest.mark.parametrize("cap", [1, 3])
def test_two_workers_and_export_keep_to_the_cap(processes, api, owner, friend, cap):
    processes.environment |= {"QUEUE_CONCURRENCY": cap, "QUEUE_SLICE_SECONDS": 1}
    api.latency = 1  # Until the cap is reached, so that the work outlasts a slow start.
    videos = [add_pages(api, 5 * cap, f"racedVideo{number}") for number in range(5)]
    commands = [processes.start("export", "-o", f"{each.id}.jsonl", each.id) for each in videos[:2]]
    workers = [processes.start("worker"), processes.start("worker")]

    with evidence.SlotWatch() as slots:
        wait_until(lambda: api.requests and all(each.output for each in workers), PATIENCE)
        tasks = [(submit(user, video), video) for video in videos for user in (owner, friend)]
        wait_until(lambda: max(evidence.videos_at_once(api), default=0) >= cap, PATIENCE)
        api.latency = 0.1
        for task, video in tasks:
            assert_ends_whole(task, video)
        assert [command.wait() for command in commands] == [0, 0]

    assert max(slots.samples) == max(evidence.videos_at_once(api)) == cap
    assert evidence.double_fetches(api) == evidence.pages_fetched_again(api) == 0
    assert Snapshot.objects.count() == len(videos)


def test_twenty_simultaneous_submissions_make_one_task(owner):
    context = multiprocessing.get_context("fork")
    together = context.Barrier(20)

    def submit_with_the_others():
        connections["default"].ensure_connection()
        together.wait(PATIENCE)
        submit(owner, FakeVideo("testVideo01"))

    connections.close_all()
    rivals = [context.Process(target=submit_with_the_others, daemon=True) for _ in range(20)]
    for rival in rivals:
        rival.start()
    for rival in rivals:
        rival.join(PATIENCE)

    assert [rival.exitcode for rival in rivals] == [0] * 20
    assert DownloadTask.objects.count() == Snapshot.objects.count() == 1


def test_a_small_export_is_next_behind_a_huge_video_and_a_long_list(processes, api, owner, friend):
    api.latency = 0.05
    huge, small = add_pages(api, 2000), add_pages(api, 1, "smallVideo1")
    playlist = FakePlaylist("PLlong", [FakeVideo(f"listed{each:05}", 2000) for each in range(100)])
    api.add(playlist)
    submit_links(owner, [Link(Kind.PLAYLIST, playlist.id)], Conditions(format="jsonl"))
    first = submit(owner, huge)
    start_worker(processes, QUEUE_SLICE_SECONDS=2)
    wait_until(lambda: DownloadTask.objects.count() > 100, PATIENCE)
    wait_for_pages(first, 1)

    task = submit(friend, small)
    submitted = time.monotonic()
    assert_ends_whole(task, small)

    began = min(each.start for each in api.requests if small.id in each.params.values())
    meanwhile = [each for each in api.requests if submitted < each.start < began]
    # A slice has time for 40 pages at most, and finishes the one that it has begun.
    assert sum(each.resource == "commentThreads" for each in meanwhile) <= 41
    assert reloaded(first).is_unfinished
