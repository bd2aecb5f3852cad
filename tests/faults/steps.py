"""Steps that the fault tests share."""

import pytest
from django.db import connection

from downloads.models import QueueControl
from tests.faults.processes import is_frozen
from tests.helpers import add_video, ids_of, reloaded, true_ids, wait_until
from tests.standin import Fault

SHORT_LEASE = {"QUEUE_LEASE_SECONDS": 3}
PATIENCE = 90

needs_a_server = pytest.mark.skipif(connection.vendor == "sqlite", reason="needs a database server")


def add_pages(api, pages, id="testVideo01"):
    """A video with this many thread pages. One thread on each needs a request for its replies."""
    return add_video(api, pages * 100, id, replies=lambda index: 7 * (index % 100 == 50))


def start_worker(processes, **environment):
    """Return once its poller has ticked."""
    before = last_tick()
    worker = processes.start("worker", **environment)
    wait_until(lambda: "is running" in worker.output and last_tick() != before, PATIENCE)
    return worker


def last_tick():
    return QueueControl.current().last_tick


def stall_after(api, pages):
    api.inject(Fault.STALL, "commentThreads", after=pages)


def wait_for_pages(task, pages):
    wait_until(lambda: reloaded(task).snapshot.thread_count >= pages * 100, PATIENCE)


def wait_for_frozen(command):
    return wait_until(lambda: next(filter(is_frozen, command.family()), None), PATIENCE)


def finished(work):
    wait_until(lambda: not reloaded(work).is_unfinished, PATIENCE)
    return reloaded(work)


def assert_ends_whole(task, video):
    task = finished(task)
    assert (task.status, task.reason) == ("SUCCESS", ""), task.last_error
    assert ids_of(task) == true_ids(video)
