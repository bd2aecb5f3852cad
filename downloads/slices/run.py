"""Runs one slice of claimed work, and decides what each fault means for it."""

import logging
from collections.abc import Callable, Mapping
from functools import cache, partial
from typing import Any

from django.db import Error, connection

from downloads import formats
from downloads.models import Batch, DownloadTask, FetchPause, Work
from downloads.queue import Interrupted, Lease
from downloads.reasons import Reason
from downloads.slices import checking, disk, probing
from downloads.slices.expand import TooManyVideos, expand
from downloads.slices.fetch import fetch
from downloads.slices.publish import publish
from downloads.youtube import errors
from downloads.youtube.background import in_background, wait_for

logger = logging.getLogger(__name__)


def run_slice(work: Work) -> None:
    with Lease(work) as lease:
        faults: Mapping[Any, BaseException]
        try:
            with disk.spare_room():
                faults = _advance(lease)
        except Exception as error:
            if isinstance(error, Error):
                connection.close()  # A restarted database is reached only by a new connection.
            faults = dict.fromkeys(lease.works, error)
        is_own_fault = cache(partial(_is_own_fault, lease))  # One probe answers for all.
        for each, fault in faults.items():
            _end_with(fault, each, lease, is_own_fault)
        lease.hand_back(*lease.works)


def _advance(lease: Lease[Any]) -> Mapping[Any, BaseException]:
    """Return the faults that struck single tasks. Whatever has not ended stays in the lease."""
    work = lease.work
    if isinstance(work, Batch) and work.for_watch:
        checking.advance(lease)
        return {}
    if isinstance(work, Batch) and work.needs_api:
        expand(lease)  # Then it has its tasks to wait for.
        return {}
    if isinstance(work, DownloadTask) and not work.stored_only:
        # openpyxl takes a while to load, and a fetch is mostly waiting.
        in_background(formats.writer, work.conditions.format)
        if (faults := fetch(lease)) or work.needs_api or work not in lease.works:
            return faults
        lease.hand_back(*(each for each in lease.works if each != work))
    publish(lease)
    return {}


def _end_with(
    error: BaseException, work: Work, lease: Lease[Any], is_own_fault: Callable[[], bool]
) -> None:
    text = str(error)
    match error:
        case errors.Transient() if is_own_fault():
            lease.set_back(work, text)
        case Interrupted() | errors.OverBudget() | errors.Transient():
            lease.hand_back(work)
        case _ if cause := probing.cause_of(error):
            lease.pause(work, cause, text)
        case errors.Unavailable():
            lease.fail(work, error.code, text)
        case errors.ApiError():
            lease.fail(work, Reason.API_ERROR, text)
        case TooManyVideos():
            lease.fail(work, Reason.TOO_MANY_VIDEOS)
        case _:
            logger.error("A slice of %s failed.", work, exc_info=error)
            lease.set_back(work, f"{type(error).__name__}: {error}")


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
