"""Runs one slice of claimed work, and decides what each fault means for it."""

import logging
from collections.abc import Callable
from datetime import datetime
from functools import partial
from typing import Any

from django.db import Error, connection

from downloads import formats
from downloads.models import Batch, FetchPause, Work
from downloads.queue import disk, pauses, probing, transitions
from downloads.queue.expand import TooManyVideos, expand
from downloads.queue.fetch import StreamNotOver, fetch
from downloads.queue.lease import Interrupted, Lease
from downloads.queue.lock import locked
from downloads.queue.publish import publish
from downloads.reasons import Reason
from downloads.youtube import errors
from downloads.youtube.background import in_background, wait_for

logger = logging.getLogger(__name__)

Outcome = Callable[[Work, datetime], None]


def run_slice(work: Work) -> None:
    with Lease(work) as lease:
        try:
            with disk.spare_room():
                _advance(lease)
        except Exception as error:
            if isinstance(error, Error):
                connection.close()  # A restarted database is reached only by a new connection.
            lease.release(_outcome(lease, error))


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
        case Interrupted() | errors.OverBudget():
            return None
        case errors.Transient():
            return partial(transitions.set_back, error=text) if _is_own_fault(lease) else None
        case _ if cause := pauses.cause_of(error):
            return partial(_pause, cause=cause, error=text)
        case errors.Unavailable():
            return partial(transitions.fail, reason=error.code, error=text)
        case errors.ApiError():
            return partial(transitions.fail, reason=Reason.API_ERROR, error=text)
        case StreamNotOver():
            return partial(transitions.fail, reason=Reason.STREAM_NOT_OVER)
        case TooManyVideos():
            return partial(transitions.fail, reason=Reason.TOO_MANY_VIDEOS)
    logger.error("A slice of %s failed.", lease.work, exc_info=error)
    return partial(transitions.set_back, error=f"{type(error).__name__}: {error}")


def _pause(work: Work, now: datetime, cause: FetchPause, error: str) -> None:
    """In the transaction that frees the slot, since a full disk may have room for only one."""
    if cause == FetchPause.DISK:
        transitions.wait_for_room(work, now)
    else:
        transitions.hand_back(work)
    with locked() as queue:
        pauses.pause_fetching(queue, cause, error)


def _is_own_fault(lease: Lease[Any]) -> bool:
    """If even a probe fails, the fault is not this task's. A cancel need not wait for it."""
    try:
        lease.check()
        fault = in_background(_probe, lease.work)
        wait_for([fault], lease.check)
    except Interrupted:
        return False
    return not fault.result()


def _probe(work: Work) -> FetchPause | None:
    try:
        fault = probing.probe(comments=not isinstance(work, Batch))
        return pauses.cause_of(fault) if fault else None
    finally:
        connection.close()
