import signal
from pathlib import Path

import pytest

from downloads import clock
from downloads.models import FetchPause, QueueControl, Status
from downloads.models.conditions import Conditions
from downloads.queue import submit_file
from downloads.slices.publish import drafts_folder
from tests import servers
from tests.faults import evidence
from tests.faults.steps import (
    PATIENCE,
    SHORT_LEASE,
    add_pages,
    assert_ends_whole,
    finished,
    needs_a_server,
    start_worker,
    wait_for_pages,
)
from tests.faults.traps import Trap
from tests.helpers import ids_of, reloaded, submit, true_ids, wait_until
from tests.standin import Fault

OUTAGES = {
    FetchPause.QUOTA: lambda api: setattr(api, "quota", 0),
    FetchPause.KEY: lambda api: setattr(api, "key", "another key"),
    FetchPause.NETWORK: lambda api: api.stop(),
    FetchPause.COMMENTS: lambda api: api.inject(Fault.SERVER_ERROR, "commentThreads", times=None),
}


@pytest.mark.parametrize("pause", OUTAGES)
def test_an_outage_pauses_fetching_only_and_lifts_by_itself(processes, api, owner, pause):
    api.latency = 0.2
    video = add_pages(api, 30)
    task = submit(owner, video)
    start_worker(processes)
    wait_for_pages(task, 2)

    OUTAGES[pause](api)
    wait_until(lambda: QueueControl.current().fetch_pause == pause, PATIENCE)
    so_far = finished(submit_file(owner, task, Conditions(format="jsonl")))
    assert so_far.is_partial
    assert set() < set(ids_of(so_far)) < set(true_ids(video))
    assert (reloaded(task).status, reloaded(task).failures) == (Status.WAITING, 0)

    api.quota, api.key, api.latency = None, None, 0
    api.clear_faults()
    api.start()
    QueueControl.objects.update(fetch_pause_until=clock.now())  # Midnight, or the next probe.
    assert_ends_whole(task, video)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_pauses_the_queue_and_costs_no_attempt_or_quota(processes, api, owner):
    videos = [add_pages(api, 3, f"testVideo0{number}") for number in (1, 2)]
    Trap.FULL_DISK.set()
    tasks = [submit(owner, video) for video in videos]
    start_worker(processes)

    wait_until(lambda: QueueControl.current().fetch_pause == FetchPause.DISK, PATIENCE)
    assert {(task.status, task.failures) for task in map(reloaded, tasks)} == {(Status.WAITING, 0)}
    assert not list(drafts_folder().iterdir())

    Trap.FULL_DISK.path.unlink()
    QueueControl.objects.update(fetch_pause_until=clock.now())
    for task, video in zip(tasks, videos, strict=True):
        assert_ends_whole(task, video)
    assert evidence.pages_fetched_again(api) == 0


@needs_a_server
def test_a_database_restart_only_delays(processes, api):
    api.latency = 0.2
    videos = [add_pages(api, 60, f"testVideo0{number}") for number in (1, 2)]
    with servers.MySQL() as database:
        processes.environment |= {"DATABASE_URL": database.url, "QUEUE_CONCURRENCY": 2}
        processes.environment |= SHORT_LEASE
        assert processes.start("migrate").wait(PATIENCE) == 0
        exports = [processes.start("export", "-o", f"{each.id}.jsonl", each.id) for each in videos]
        wait_until(lambda: 2 in evidence.videos_at_once(api), PATIENCE)
        worker = processes.start("worker")
        wait_until(lambda: "is running" in worker.output, PATIENCE)
        exports[0].send(signal.SIGTERM)  # The worker takes this one over.
        exports[0].wait()

        database.stop()
        wait_until(lambda: "Waiting for the database" in worker.output, PATIENCE)
        api.latency = 0
        database.start()

        wait_until(lambda: len(list(drafts_folder().parent.glob("files/*/*"))) == 2, PATIENCE)
        again = processes.start("export", "-o", f"{videos[0].id}.jsonl", videos[0].id)
        assert [exports[1].wait(PATIENCE), again.wait(PATIENCE)] == [0, 0]

    for video in videos:
        lines = (processes.folder / f"{video.id}.jsonl").read_bytes().splitlines()
        assert len(lines) == video.comment_count
    assert evidence.pages_fetched_again(api) <= 2 * 5


@needs_a_server
@pytest.mark.parametrize("start_method", ["spawn"])  # Then each process makes its own broker.
def test_a_cluster_that_starts_while_the_database_is_down_waits_for_it(processes, api):
    video = add_pages(api, 2)
    with servers.MySQL() as database:
        processes.environment |= {"DATABASE_URL": database.url}
        assert processes.start("migrate").wait(PATIENCE) == 0
        worker = processes.start("worker")
        wait_until(lambda: len(worker.family()) > 3, PATIENCE)
        [sentinel] = worker.services()

        def since_restart():
            return worker.output.partition("died or hung")[2]

        database.stop()
        sentinel.kill()
        wait_until(lambda: "Waiting for the database" in since_restart(), PATIENCE)
        database.start()

        assert processes.start("export", "--no-wait", video.id).wait(PATIENCE) == 0
        wait_until(lambda: list(drafts_folder().parent.glob("files/*/*")), PATIENCE)
        assert "died or hung" not in since_restart()
        assert "sudden death" not in since_restart()
