"""Every change of status. The caller holds the queue's lock."""

from datetime import datetime, timedelta
from functools import partial
from typing import Any

from django.conf import settings
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import QuerySet

from downloads.models import UNFINISHED, DownloadTask, Status, Work
from downloads.reasons import Reason

MOST_FAILURES = 5
FIRST_BACKOFF = timedelta(seconds=5)
NO_ROOM_BACKOFF = timedelta(minutes=15)
NO_ROOM_ERROR = "the disk was full"


def lease_end(now: datetime) -> datetime:
    return now + timedelta(seconds=settings.QUEUE_LEASE_SECONDS)


def start(work: Work, now: datetime) -> None:
    attempt = work.attempt + 1
    _move(work, Status.DOING, attempt=attempt, lease_until=lease_end(now), reason="")


def hand_back(work: Work) -> None:
    _move(work, Status.WAITING, not_before=None)


def set_back(work: Work, now: datetime, error: str, *, backoff: bool = True) -> None:
    """Count an attempt that got nowhere."""
    failures = work.failures + 1
    if failures >= MOST_FAILURES:
        fail(work, now, Reason.TOO_MANY_ATTEMPTS, error)
        return
    _move(
        work,
        Status.WAITING,
        failures=failures,
        not_before=now + FIRST_BACKOFF * 2 ** (failures - 1) if backoff else None,
        reason=Reason.RETRYING,
        last_error=error,
    )


def wait_for_room(work: Work, now: datetime) -> None:
    """From its second time it stands aside, or one file that is too large would block all."""
    not_before = now + NO_ROOM_BACKOFF if work.last_error == NO_ROOM_ERROR else None
    reason = Reason.NO_ROOM
    _move(work, Status.WAITING, not_before=not_before, reason=reason, last_error=NO_ROOM_ERROR)


def end_waits_for_room(works: QuerySet[Any]) -> None:
    works.filter(status=Status.WAITING, reason=Reason.NO_ROOM).update(not_before=None)


def succeed(work: Work, now: datetime, *, shortfall: str, **result: Any) -> None:
    _move(work, Status.SUCCESS, finished_at=now, reason=shortfall, failures=0, **result)


def fail(work: Work, now: datetime, reason: str, error: str = "") -> None:
    _move(work, Status.FAILED, finished_at=now, reason=reason, last_error=error)


def cancel(work: Work, now: datetime) -> None:
    _move(work, Status.CANCEL, finished_at=now, reason="")


def requeue(work: Work, now: datetime, **changes: Any) -> None:
    """Send finished work to the back of the queue."""
    drop_file(work)
    fresh_start = {"not_before": None, "finished_at": None, "failures": 0, "row_count": None}
    _move(work, Status.WAITING, queued_at=now, reason="", file="", **fresh_start, **changes)


def expire(work: Work, now: datetime) -> None:
    drop_file(work)
    stored: dict[str, Any] = (
        {"snapshot": None} if isinstance(work, DownloadTask) else {"cursor": {}}
    )
    _move(work, Status.EXPIRED, finished_at=now, reason="", file="", **stored)


def drop_file(work: Work) -> None:
    if work.file.name:
        transaction.on_commit(partial(default_storage.delete, work.file.name), robust=True)


def _move(work: Work, status: Status, **changes: Any) -> None:
    changes["status"] = status
    if isinstance(work, DownloadTask):
        stored_only = changes.get("stored_only", work.stored_only)
        changes["open_fetch"] = (status in UNFINISHED and not stored_only) or None
    for name, value in changes.items():
        setattr(work, name, value)
    work.save(update_fields=changes)
