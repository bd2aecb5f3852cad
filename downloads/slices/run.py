"""Runs one slice of claimed work, and decides what each fault means for it."""

import logging
from typing import Any

from django.db import Error, connection

from downloads import formats
from downloads.models import Batch, FetchPause, Work
from downloads.queue import Interrupted, Lease
from downloads.reasons import Reason
from downloads.slices import disk, probing
from downloads.slices.expand import TooManyVideos, expand
from downloads.slices.fetch import StreamNotOver, fetch
from downloads.slices.publish import publish
from downloads.youtube import errors
from downloads.youtube.background import in_background, wait_for

logger = logging.getLogger(__name__)


def run_slice(work: Work) -> None:
    with Lease(work) as lease:
        try:
            with disk.spare_room():
                _advance(lease)
        except Exception as error:
            if isinstance(error, Error):
                connection.close()  # A restarted database is reached only by a new connection.
            _end_with(error, lease)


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
            lease.hand_back()
            return
    publish(lease)


def _end_with(error: Exception, lease: Lease[Any]) -> None:
    text = str(error)
    match error:
        case errors.Transient() if _is_own_fault(lease):
            lease.set_back(text)
        case Interrupted() | errors.OverBudget() | errors.Transient():
            lease.hand_back()
        case _ if cause := probing.cause_of(error):
            lease.pause(cause, text)
        case errors.Unavailable():
            lease.fail(error.code, text)
        case errors.ApiError():
            lease.fail(Reason.API_ERROR, text)
        case StreamNotOver():
            lease.fail(Reason.STREAM_NOT_OVER)
        case TooManyVideos():
            lease.fail(Reason.TOO_MANY_VIDEOS)
        case _:
            logger.error("A slice of %s failed.", lease.work, exc_info=error)
            lease.set_back(f"{type(error).__name__}: {error}")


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
        return probing.cause_of(fault) if fault else None
    finally:
        connection.close()
