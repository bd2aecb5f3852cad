"""Waits for a task or a batch, doing its work here whenever the queue gives it a slot."""

import logging
import time

from django.core.management import CommandError
from django.db import InterfaceError, OperationalError, connection

from downloads import queue
from downloads.models import Status, Work
from downloads.queue import Pause
from downloads.slices import probing
from downloads.slices.run import run_slice
from downloads.terminal import FAILED
from project.server import shutdown

logger = logging.getLogger(__name__)

POLL_SECONDS = 0.2
DATABASE_PATIENCE_SECONDS = 120


def work_on(work: Work) -> Pause | None:
    """Return once it has finished, or with the pause that keeps it from finishing."""
    if work.is_unfinished:
        _try_afresh(work)
    last_reached = time.monotonic()
    while True:
        try:
            if (pause := _step(work)) or not work.is_unfinished:
                return pause
            last_reached = time.monotonic()
        except (InterfaceError, OperationalError) as error:
            if time.monotonic() - last_reached > DATABASE_PATIENCE_SECONDS:
                raise CommandError(
                    f"The database is unusable: {error}", returncode=FAILED
                ) from error
            logger.warning("Waiting for the database: %s", error)
            connection.close()
            time.sleep(2)
        require_running()


def require_running() -> None:
    if shutdown.requested():
        message = "Stopped. The task stays queued, and the same command continues it."
        raise CommandError(message, returncode=FAILED)


def _try_afresh(work: Work) -> None:
    """Whoever runs the command again has probably fixed something."""
    queue.end_waits_for_room(work)
    if queue.awaits_probe(state := queue.peek()) and queue.pause_on_work(work, state):
        probing.probe()


@shutdown.winding_up_on_suspend()
def _step(work: Work) -> Pause | None:
    if claimed := queue.claim(only=work):
        run_slice(claimed)
        _give_way(work)
    _reload(work)
    if claimed or not work.is_unfinished:
        return None
    if work.status == Status.WAITING and (pause := queue.pause_on_work(work, queue.peek())):
        return pause
    time.sleep(POLL_SECONDS)
    return None


def _give_way(work: Work) -> None:
    """Let workers, and other commands that are waiting, have the slot that has come free."""
    state = queue.peek()
    if state.control.poller_is_alive:
        queue.wake()
    elif queue.is_anothers_turn(work.user_id, state):
        time.sleep(2 * POLL_SECONDS)


def _reload(work: Work) -> None:
    try:
        work.refresh_from_db()
    except type(work).DoesNotExist as error:
        raise CommandError("The task has been deleted.", returncode=FAILED) from error
