"""Waits for a task or a batch, doing its work here whenever the queue gives it a slot."""

import logging
import time

from django.core.management import CommandError
from django.db import InterfaceError, OperationalError, connection

from downloads import progress
from downloads.models import Batch, DownloadTask, Status, Work
from downloads.queue import line, pauses, probing, transitions
from downloads.queue.claim import claim
from downloads.queue.holds import Hold
from downloads.queue.lock import locked, peek
from downloads.queue.run import run_slice
from downloads.queue.wake import wake
from downloads.terminal import FAILED
from project.server import shutdown

logger = logging.getLogger(__name__)

POLL_SECONDS = 0.2
DATABASE_PATIENCE_SECONDS = 120


def work_on(work: Work) -> Hold | None:
    """Return once it has finished, or with the pause that keeps it from finishing."""
    if work.is_unfinished:
        _try_afresh(work)
    last_reached = time.monotonic()
    while True:
        try:
            if (hold := _step(work)) or not work.is_unfinished:
                return hold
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
    with locked():
        for each in _own(work):
            transitions.end_waits_for_room(each)
    if pauses.awaits_probe(queue := peek()) and progress.hold_on(work, queue):
        probing.probe()


@shutdown.winding_up_on_suspend()
def _step(work: Work) -> Hold | None:
    if claimed := claim(only=_own(work)):
        run_slice(claimed)
        _give_way(work)
    _reload(work)
    if claimed or not work.is_unfinished:
        return None
    if work.status == Status.WAITING and (hold := progress.hold_on(work, peek())):
        return hold
    time.sleep(POLL_SECONDS)
    return None


def _own(work: Work) -> line.Candidates:
    own = [type(work)._default_manager.filter(pk=work.pk)]
    if isinstance(work, Batch) and not work.stored_only:
        own.append(DownloadTask.objects.filter(entries__batch=work))
    return own


def _give_way(work: Work) -> None:
    """Let workers, and other commands that are waiting, have the slot that has come free."""
    queue = peek()
    if queue.control.poller_is_alive:
        wake()
    elif (next_up := line.next_up(queue, line.everything())) and next_up.user_id != work.user_id:
        time.sleep(2 * POLL_SECONDS)


def _reload(work: Work) -> None:
    try:
        work.refresh_from_db()
    except type(work).DoesNotExist as error:
        raise CommandError("The task has been deleted.", returncode=FAILED) from error
