"""Runs one slice of a claimed task, and decides what each fault means for it."""

import logging
from collections.abc import Callable, Mapping
from functools import cache, partial

from django.db import Error, connection

from downloads import formats
from downloads.models import DownloadTask, FetchPause
from downloads.queue import Interrupted, Lease
from downloads.reasons import Reason
from downloads.refusals import Refused
from downloads.slices import checking, disk, listing, probing
from downloads.slices.expand import TooManyVideos, expand
from downloads.slices.fetch import fetch
from downloads.slices.publish import publish
from downloads.youtube import errors
from downloads.youtube.background import in_background, wait_for

logger = logging.getLogger(__name__)


def run_slice(task: DownloadTask) -> None:
    with Lease(task) as lease:
        faults: Mapping[DownloadTask, BaseException]
        try:
            with disk.spare_room():
                faults = _advance(lease)
        except Exception as error:
            if isinstance(error, Error):
                connection.close()  # A restarted database is reached only by a new connection.
            faults = dict.fromkeys(lease.tasks, error)
        is_own_fault = cache(partial(_is_own_fault, lease))  # One probe answers for all.
        for each, fault in faults.items():
            _end_with(fault, each, lease, is_own_fault)
        lease.hand_back(*lease.tasks)


def _advance(lease: Lease) -> Mapping[DownloadTask, BaseException]:
    """Return the faults that struck single tasks. Whatever has not ended stays in the lease."""
    task = lease.task
    if task.is_check or task.lists_only:
        (checking if task.is_check else listing).advance(lease)
        return {}
    if task.is_batch and task.needs_api:
        expand(lease)  # Then it has its tasks to wait for.
        return {}
    if not (task.is_batch or task.stored_only):
        # openpyxl takes a while to load, and a fetch is mostly waiting.
        in_background(formats.writer, task.conditions.format)
        if (faults := fetch(lease)) or task.needs_api or task not in lease.tasks:
            return faults
        lease.hand_back(*(each for each in lease.tasks if each != task))
    publish(lease)
    return {}


def _end_with(
    error: BaseException, task: DownloadTask, lease: Lease, is_own_fault: Callable[[], bool]
) -> None:
    text = str(error)
    match error:
        case errors.Transient() if is_own_fault():
            lease.set_back(task, text)
        case Interrupted() | errors.OverBudget() | errors.Transient():
            lease.hand_back(task)
        case errors.SearchesEnded():
            lease.wait_for_searches(task)
        case _ if cause := probing.cause_of(error):
            lease.pause(task, cause, text)
        case errors.Unavailable():
            lease.fail(task, error.code, text)
        case errors.ApiError():
            lease.fail(task, Reason.API_ERROR, text)
        case TooManyVideos():
            lease.fail(task, Reason.TOO_MANY_VIDEOS)
        case Refused():
            lease.fail(task, error.code)
        case _:
            logger.error("A slice of %s failed.", task, exc_info=error)
            lease.set_back(task, f"{type(error).__name__}: {error}")


def _is_own_fault(lease: Lease) -> bool:
    """If even a probe fails, the fault is not this task's. A cancel need not wait for it."""
    try:
        lease.check()
        fault = in_background(_probe, lease.task)
        wait_for([fault], lease.check)
    except Interrupted:
        return False
    return not fault.result()


def _probe(task: DownloadTask) -> FetchPause | None:
    try:
        fault = probing.probe(comments=not task.is_batch)
        return probing.cause_of(fault) if fault else None
    finally:
        connection.close()
