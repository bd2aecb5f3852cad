"""The queue's django-q2 jobs."""

from django.conf import settings

from downloads.queue import line, pauses, probing
from downloads.queue.claim import claim, sweep
from downloads.queue.lock import locked
from downloads.queue.run import run_slice
from downloads.queue.wake import wake
from project import jobs
from project.server import shutdown

# Enough for each of its requests to time out.
PROBE_SECONDS = 58


def look_for_work() -> None:
    if shutdown.requested() or not (work := claim()):
        return
    if settings.QUEUE_CONCURRENCY > 1 and line.running() < settings.QUEUE_CONCURRENCY:
        wake()
    run_slice(work)
    wake()


def poll() -> None:
    """The safety net: whatever was lost or has come due is found within one tick."""
    with locked() as queue:
        queue.control.last_tick = queue.now
        queue.control.save()
        sweep(queue)
        if pauses.take_probe_turn(queue):
            jobs.enqueue(f"{__name__}.probe", timeout=PROBE_SECONDS)
        wake()


def probe() -> None:
    probing.probe()
