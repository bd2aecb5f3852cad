from itertools import pairwise

from downloads.models import Status
from project import jobs
from tests.faults.steps import PATIENCE, add_pages, last_tick, start_worker
from tests.helpers import reloaded, submit, wait_until


def test_the_poller_and_critical_jobs_run_while_downloads_fill_the_cap(processes, api, owner):
    api.latency = 0.5
    tasks = [submit(owner, add_pages(api, 500, f"testVideo0{number}")) for number in range(3)]
    start_worker(processes, QUEUE_CONCURRENCY=3)
    wait_until(lambda: all(reloaded(task).status == Status.DOING for task in tasks), PATIENCE)

    proof = processes.folder / "made by a job"
    jobs.enqueue("os.mkdir", str(proof), priority=jobs.Priority.CRITICAL)
    wait_until(proof.exists)
    ticks = set()
    wait_until(lambda: ticks.add(last_tick()) or len(ticks) == 3)

    gaps = [(later - earlier).total_seconds() for earlier, later in pairwise(sorted(ticks))]
    assert 3 < sum(gaps) / len(gaps) < 7
    assert {(task.status, task.attempt) for task in map(reloaded, tasks)} == {(Status.DOING, 1)}
