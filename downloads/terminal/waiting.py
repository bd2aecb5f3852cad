"""Waits for a download, and runs its slices here whenever the queue gives it a slot."""

import logging
import time

from django.core.management import CommandError
from django.db import InterfaceError, OperationalError, connection

from downloads import queue
from downloads.models import DownloadTask, Status
from downloads.queue import Pause
from downloads.reasons import Reason
from downloads.slices import probing
from downloads.slices.run import run_slice
from downloads.terminal import FAILED
from project.server import shutdown

logger = logging.getLogger(__name__)

POLL_SECONDS = 0.2
DATABASE_PATIENCE_SECONDS = 120


def work_on(download: DownloadTask) -> Pause | None:
    """Return once it has finished, or with the pause that keeps it from finishing."""
    if download.is_unfinished:
        _lift_fixed_pauses(download)
    last_reached = time.monotonic()
    while True:
        try:
            if (pause := _step(download)) or not download.is_unfinished:
                return pause
            last_reached = time.monotonic()
        except (InterfaceError, OperationalError) as error:
            if time.monotonic() - last_reached > DATABASE_PATIENCE_SECONDS:
                raise
            logger.warning("Waiting for the database: %s", error)
            connection.close()
            time.sleep(2)
        require_running()


def require_running() -> None:
    if shutdown.requested():
        message = "Stopped. The task stays queued, and the same command continues it."
        raise CommandError(message, returncode=FAILED)


def _lift_fixed_pauses(download: DownloadTask) -> None:
    """Whoever runs the command again has probably fixed something."""
    queue.end_waits(download, Reason.NO_ROOM)
    if queue.awaits_probe(state := queue.peek()) and queue.pause_on_task(download, state):
        probing.probe()


@shutdown.winding_up_on_suspend()
def _step(download: DownloadTask) -> Pause | None:
    if claimed := queue.claim(only=download):
        run_slice(claimed)
        _yield_slot(download)
    _reload(download)
    if claimed or not download.is_unfinished:
        return None
    if download.status == Status.WAITING and (pause := queue.pause_on_task(download, queue.peek())):
        return pause
    time.sleep(POLL_SECONDS)
    return None


def _yield_slot(download: DownloadTask) -> None:
    """Let workers, and other commands that are waiting, have the slot that has come free."""
    state = queue.peek()
    if state.control.poller_is_alive:
        queue.wake()
    elif (following := queue.next_up(state)) and following.user_id != download.user_id:
        time.sleep(2 * POLL_SECONDS)


def _reload(download: DownloadTask) -> None:
    try:
        download.refresh_from_db()
    except DownloadTask.DoesNotExist as error:
        raise CommandError("The task has been deleted.", returncode=FAILED) from error
