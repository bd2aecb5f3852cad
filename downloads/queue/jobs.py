"""The queue's django-q2 jobs. Databases hold their paths, so they stay here, above the slices."""

from django.conf import settings

from downloads.queue import pauses, turns
from downloads.queue.control import locked, wake
from downloads.queue.turns import claim, sweep
from downloads.slices import probing
from downloads.slices.run import run_slice
from project import jobs
from project.server import shutdown

# Enough for each of its requests to time out.
PROBE_SECONDS = 58


def look_for_work() -> None:
    if shutdown.requested() or not (work := claim()):
        return
    if settings.QUEUE_CONCURRENCY > 1 and turns.running() < settings.QUEUE_CONCURRENCY:
        wake()
    run_slice(work)
    wake()


def poll() -> None:
    """The safety net: whatever was lost or has come due is found within one tick."""
    with locked() as state:
        state.control.last_tick = state.now
        state.control.save()
        sweep(state)
        if pauses.take_probe_turn(state):
            jobs.enqueue(f"{__name__}.probe", timeout=PROBE_SECONDS)
        wake()


def probe() -> None:
    probing.probe()
