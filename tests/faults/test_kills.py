import signal

import pytest

from downloads.demo.standin import FakeVideo
from downloads.models import Purpose, Status
from downloads.queue.transitions import MOST_FAILURES
from downloads.reasons import Reason
from tests.downloads.finding.steps import add_topic, ask, ids, videos_of
from tests.downloads.queue.batches import all_ids, links_to, submit_batch
from tests.faults import evidence
from tests.faults.steps import (
    PATIENCE,
    SHORT_LEASE,
    add_pages,
    assert_ends_whole,
    finished,
    start_worker,
    wait_for_frozen,
    wait_for_pages,
)
from tests.faults.traps import Trap
from tests.helpers import exported, ids_of, reloaded, submit, wait_until
from tests.standin import Fault


def test_a_fetch_resumes_after_its_whole_host_is_killed(processes, api, owner):
    api.latency = 0.05
    video = add_pages(api, 40)
    task = submit(owner, video)
    worker = start_worker(processes, **SHORT_LEASE)
    wait_for_pages(task, 8)

    worker.destroy()
    assert reloaded(task).status == Status.DOING
    start_worker(processes, **SHORT_LEASE)

    assert_ends_whole(task, video)
    assert evidence.pages_fetched_again(api) <= 5


def test_a_kill_among_a_batchs_small_videos_repeats_twelve_pages_at_most(processes, api, owner):
    api.latency = 0.1
    videos = [FakeVideo(f"video{n:06}", 20 + n % 3 * 90) for n in range(40)]
    batch = submit_batch(owner, links_to(api, videos))
    worker = start_worker(processes, **SHORT_LEASE)
    wait_until(lambda: batch.tasks.filter(status=Status.SUCCESS).count() >= 8, PATIENCE)

    worker.destroy()
    assert batch.tasks.filter(status=Status.DOING).count() > 1
    with evidence.SlotWatch() as slots:
        start_worker(processes, **SHORT_LEASE)
        assert (finished(batch).reason, ids_of(batch)) == ("", all_ids(videos))

    assert (evidence.pages_fetched_again(api) <= 12, max(slots.samples)) == (True, 1)


@pytest.mark.parametrize(
    ("trap", "most_pages_again"),
    [(Trap.IN_CHECKPOINT, 5), (Trap.HALF_WRITTEN, 0), (Trap.BEFORE_PUBLISHING, 0)],
)
def test_a_task_resumes_after_a_kill_at(processes, api, owner, signed_in, trap, most_pages_again):
    video, browser = add_pages(api, 12), signed_in(owner)
    task = submit(owner, video)
    trap.set()
    worker = processes.start("worker", **SHORT_LEASE)
    victim = wait_for_frozen(worker)
    assert browser.get(f"/tasks/{task.pk}/file/").status_code == 404
    assert not reloaded(task).file

    victim.kill()

    assert_ends_whole(task, video)
    assert evidence.pages_fetched_again(api) <= most_pages_again


def test_a_killed_export_leaves_no_file_and_the_same_command_continues(processes, api):
    video, output = add_pages(api, 5), processes.folder / "out.jsonl"
    Trap.HALF_WRITTEN.set()
    wait_for_frozen(processes.start("export", "-o", output, video.id, **SHORT_LEASE)).kill()
    assert not output.exists()

    assert processes.start("export", "-o", output, video.id).wait(PATIENCE) == 0

    assert len(output.read_bytes().splitlines()) == video.comment_count
    assert api.count() == video.fewest_units()


def test_a_task_that_keeps_killing_its_worker_fails_alone(processes, api, owner, friend):
    video = add_pages(api, 1)
    exported(owner, video)
    Trap.DEADLY_FILE.set()
    deadly = submit(owner, video)
    worker = start_worker(processes, QUEUE_LEASE_SECONDS=2)
    wait_until(lambda: reloaded(deadly).attempt, PATIENCE)
    bystander = submit(friend, video, format="csv")

    deadly = finished(deadly)

    assert (deadly.status, deadly.reason) == (Status.FAILED, Reason.TOO_MANY_ATTEMPTS)
    assert deadly.attempt == MOST_FAILURES
    assert finished(bystander).status == Status.SUCCESS
    worker.send(signal.SIGTERM)
    assert worker.wait() == 0


@pytest.mark.parametrize(("resource", "after"), [("search", 12), ("videos", 5)])
def test_a_kill_while_videos_are_listed_repeats_one_call(processes, api, owner, resource, after):
    videos = add_topic(api, 620)
    api.inject(Fault.STALL, resource, after=after)
    listing = ask(owner, purpose=Purpose.LIST, most_videos=1000)
    worker = start_worker(processes, **SHORT_LEASE)
    wait_until(lambda: api.count(resource) > after, PATIENCE)

    worker.destroy()
    start_worker(processes, **SHORT_LEASE)

    assert (finished(listing).reason, sorted(videos_of(listing))) == ("", ids(videos))
    assert api.count() - len({str(each.params) for each in api.requests}) == 1
