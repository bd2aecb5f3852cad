"""Runs one slice of claimed work, and decides what each fault means for it."""

import errno
import logging
import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import partial
from typing import Any

from django.conf import settings
from django.db import Error, connection

from downloads import formats
from downloads.models import Batch, Work
from downloads.queue import pauses, transitions
from downloads.queue.expand import TooManyVideos, expand
from downloads.queue.fetch import fetch
from downloads.queue.lease import Interrupted, Lease
from downloads.queue.lock import locked
from downloads.queue.publish import publish
from downloads.reasons import Reason
from downloads.youtube import errors
from downloads.youtube.background import in_background, wait_for

logger = logging.getLogger(__name__)

Outcome = Callable[[Work, datetime], None]

MYSQL_DISK_FULL = (1021, 1114)
SPARE_BYTES = 256 * 1024


def run_slice(work: Work) -> None:
    with Lease(work) as lease:
        try:
            with _spare_room():
                _advance(lease)
        except Exception as error:
            if isinstance(error, Error):
                connection.close()  # A restarted database is reached only by a new connection.
            lease.release(_outcome(lease, error))


@contextmanager
def _spare_room() -> Iterator[None]:
    """Holds back some disk. If SQLite fills the rest, it needs room to record that it has."""
    with tempfile.TemporaryFile(dir=settings.DATA_DIR) as spare:
        spare.write(os.urandom(SPARE_BYTES))
        yield


def _advance(lease: Lease[Any]) -> None:
    work = lease.work
    if work.needs_api:
        if isinstance(work, Batch):
            expand(lease)
        else:
            # openpyxl takes a while to load, and a fetch is mostly waiting.
            in_background(formats.writer, work.conditions.format)
            fetch(lease, work.snapshot)
        # An expanded batch has its tasks to wait for.
        if work.needs_api or isinstance(work, Batch):
            lease.release()
            return
    publish(lease)


def _outcome(lease: Lease[Any], error: Exception) -> Outcome | None:
    """None hands the work back at no cost."""
    text = str(error)
    match error:
        case Interrupted():
            return None
        case errors.QuotaExceeded() | errors.BadKey():
            _pause_fetching(lease, error)
            return None
        case errors.Transient():
            return partial(transitions.set_back, error=text) if _api_answers(lease) else None
        case errors.Unavailable():
            return partial(transitions.fail, reason=error.code, error=text)
        case errors.ApiError():
            return partial(transitions.fail, reason=Reason.API_ERROR, error=text)
        case TooManyVideos():
            return partial(transitions.fail, reason=Reason.TOO_MANY_VIDEOS)
        case _ if _is_disk_full(error):
            return partial(transitions.fail, reason=Reason.DISK_FULL, error=text)
    logger.error("A slice of %s failed.", lease.work, exc_info=error)
    return partial(transitions.set_back, error=f"{type(error).__name__}: {error}")


def _pause_fetching(lease: Lease[Any], error: errors.QuotaExceeded | errors.BadKey) -> None:
    """A worker that wakes from a freeze may bring yesterday's refusal."""
    with locked() as queue:
        if lease.is_held(queue.now):
            pauses.pause_fetching(error)


def _api_answers(lease: Lease[Any]) -> bool:
    """If even a probe fails, the fault is not this task's. A cancel need not wait for it."""
    try:
        lease.check()
        refusal = in_background(_probe)
        wait_for([refusal], lease.check)
    except Interrupted:
        return False
    return not refusal.result()


def _probe() -> errors.ApiError | None:
    try:
        return pauses.probe()
    finally:
        connection.close()


def _is_disk_full(error: Exception) -> bool:
    if isinstance(error, OSError):
        return error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    code = error.args[0] if isinstance(error, Error) and error.args else None
    return code in (*MYSQL_DISK_FULL, "database or disk is full")
