"""Runs one slice of claimed work, and decides what each fault means for it."""

import errno
import logging
from collections.abc import Callable
from datetime import datetime
from functools import partial
from typing import Any

from django.db import Error, connection

from downloads.models import Batch, Work
from downloads.queue import pauses, transitions
from downloads.queue.expand import TooManyVideos, expand
from downloads.queue.fetch import fetch
from downloads.queue.lease import Interrupted, Lease
from downloads.queue.publish import publish
from downloads.reasons import Reason
from downloads.youtube import errors

logger = logging.getLogger(__name__)

Outcome = Callable[[Work, datetime], None]

MYSQL_DISK_FULL = (1021, 1114)


def run_slice(work: Work) -> None:
    with Lease(work) as lease:
        try:
            _advance(lease)
        except Exception as error:
            if isinstance(error, Error):
                connection.close()  # A restarted database is reached only by a new connection.
            lease.release(_outcome(work, error))


def _advance(lease: Lease[Any]) -> None:
    work = lease.work
    if work.needs_api:
        if isinstance(work, Batch):
            expand(lease)
        else:
            fetch(lease, work.snapshot)
        # An expanded batch has its tasks to wait for.
        if work.needs_api or isinstance(work, Batch):
            lease.release()
            return
    publish(lease)


def _outcome(work: Work, error: Exception) -> Outcome | None:
    """None hands the work back at no cost."""
    text = str(error)
    match error:
        case Interrupted():
            return None
        case errors.QuotaExceeded() | errors.BadKey():
            pauses.pause_fetching(error)
            return None
        case errors.Transient():
            # If even a probe fails, the fault is not this task's.
            return None if pauses.probe() else partial(transitions.set_back, error=text)
        case errors.Unavailable():
            return partial(transitions.fail, reason=error.code, error=text)
        case errors.ApiError():
            return partial(transitions.fail, reason=Reason.API_ERROR, error=text)
        case TooManyVideos():
            return partial(transitions.fail, reason=Reason.TOO_MANY_VIDEOS)
        case _ if _is_disk_full(error):
            return partial(transitions.fail, reason=Reason.DISK_FULL, error=text)
    logger.error("A slice of %s failed.", work, exc_info=error)
    return partial(transitions.set_back, error=f"{type(error).__name__}: {error}")


def _is_disk_full(error: Exception) -> bool:
    if isinstance(error, OSError):
        return error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    code = error.args[0] if isinstance(error, Error) and error.args else None
    return code in (*MYSQL_DISK_FULL, "database or disk is full")
