import signal

import pytest

from downloads import queue
from downloads.models import DownloadTask, Status
from tests.downloads.queue.batches import links_to, make_videos, submit_batch
from tests.faults import evidence
from tests.faults.steps import (
    PATIENCE,
    add_pages,
    assert_ends_whole,
    stall_after,
    start_worker,
    wait_for_pages,
)
from tests.helpers import asks_for, reloaded, submit, wait_until, work_off
from tests.standin import Fault


def assert_handed_back(task):
    """The supervisor kills what takes more than a few seconds, and that would leave a lease."""
    task = reloaded(task)
    assert (task.status, task.lease_until, task.failures) == (Status.WAITING, None, 0)


@pytest.mark.parametrize("stalled", [False, True])
def test_sigterm_hands_the_task_back_at_a_checkpoint(processes, api, owner, stalled):
    api.latency = 0.2
    video = add_pages(api, 30)
    task = submit(owner, video)
    if stalled:
        stall_after(api, 3)
    worker = processes.start("worker")
    wait_for_pages(task, 3)

    worker.send(signal.SIGTERM)

    assert worker.wait(15) == 0
    assert_handed_back(task)
    wait_until(lambda: not worker.family(), 5)
    api.latency = 0
    work_off()
    assert_ends_whole(task, video)
    assert evidence.pages_fetched_again(api) == stalled


def test_ctrl_c_on_export_keeps_the_task(processes, api):
    stall_after(api, 2)
    export = processes.start("export", "-o", "out.jsonl", add_pages(api, 5).id)
    task = wait_until(DownloadTask.objects.first, PATIENCE)
    wait_for_pages(task, 2)

    export.press(signal.SIGINT)

    assert export.wait(15) == 1
    assert "stays queued" in export.output
    assert_handed_back(task)


@pytest.mark.parametrize("doing", ["fetching", "a stalled request", "a stalled probe"])
def test_cancel_frees_the_slot_within_two_seconds(processes, api, owner, doing):
    api.latency = 0.1
    task = submit(owner, add_pages(api, 500))
    if doing == "a stalled request":
        stall_after(api, 2)
    elif doing == "a stalled probe":
        api.inject(Fault.SERVER_ERROR, "commentThreads", after=2, times=None)
        api.inject(Fault.STALL, "videos", after=1)
    start_worker(processes)
    wait_for_pages(task, 2)
    wait_until(lambda: doing != "a stalled probe" or api.count("videos") == 2)

    queue.cancel(task)
    rows = reloaded(task).snapshot.row_count

    wait_until(lambda: reloaded(task).lease_until is None, 2)
    assert (reloaded(task).status, reloaded(task).snapshot.row_count) == (Status.CANCEL, rows)


@pytest.mark.parametrize("cancelled", ["batch", "task"])
def test_cancel_among_small_videos_lets_go_within_two_seconds(processes, api, owner, cancelled):
    videos = make_videos(20)
    batch = submit_batch(owner, links_to(api, videos))
    for video in videos[1:3]:
        api.inject(Fault.STALL, when=asks_for(videoId=video.id))
    start_worker(processes)
    wait_until(lambda: batch.tasks.filter(status=Status.SUCCESS).count() == 18, 60)
    first, second = batch.tasks_in_order()[1:3]

    queue.cancel(batch if cancelled == "batch" else first)

    wait_until(lambda: reloaded(first).lease_until is None, 2)
    assert reloaded(second).status == (Status.CANCEL if cancelled == "batch" else Status.DOING)
