"""The queue's django-q2 jobs. Databases hold their paths, so moving one needs a migration."""

from django.conf import settings

from downloads import queue
from downloads.slices import probing
from downloads.slices.run import run_slice
from downloads.summaries import keeping
from project import jobs
from project.server import shutdown

# Enough for each of its requests to time out.
PROBE_SECONDS = 58


def look_for_work() -> None:
    if shutdown.requested() or not (task := queue.claim()):
        return
    if settings.QUEUE_CONCURRENCY > 1 and queue.running() < settings.QUEUE_CONCURRENCY:
        queue.wake()
    run_slice(task)
    queue.wake()


def poll() -> None:
    """Whatever was lost or has come due is found within one tick."""
    with queue.locked() as state:
        state.control.last_tick = state.now
        state.control.save()
        queue.sweep(state)
        if queue.take_probe_turn(state):
            jobs.enqueue(f"{__name__}.probe", timeout=PROBE_SECONDS)
        queue.wake()
        keeping.wake()


def probe() -> None:
    probing.probe()
