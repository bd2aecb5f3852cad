"""Every change of status. The caller holds the queue's lock."""

from datetime import datetime, timedelta
from functools import partial
from typing import Any

from django.conf import settings
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import F, QuerySet
from django.db.models.signals import post_delete
from django.dispatch import receiver

from downloads.models import Batch, DownloadTask, Excerpt, Status, Work
from downloads.models.excerpt import dates_of, record_excerpts
from downloads.models.work import new_slot
from downloads.reasons import Reason
from project.files import discard

MOST_FAILURES = 5
FIRST_BACKOFF = timedelta(seconds=5)
NO_ROOM_BACKOFF = timedelta(minutes=15)
NO_ROOM_ERROR = "the disk was full"

# Many change in one statement, which sends no signal. So they must have no file, and no share.
OneOrMany = Work | QuerySet[Any]


def lease_end(now: datetime) -> datetime:
    return now + timedelta(seconds=settings.QUEUE_LEASE_SECONDS)


def start(work: Work, now: datetime) -> None:
    attempt = work.attempt + 1
    _move(work, Status.DOING, attempt=attempt, **_lease(new_slot(), now))


def start_in_slot(tasks: list[DownloadTask], slot: int, now: datetime) -> None:
    rows = DownloadTask.objects.filter(pk__in=[each.pk for each in tasks])
    _move(rows, Status.DOING, attempt=F("attempt") + 1, **_lease(slot, now))
    for task in tasks:
        _set(task, status=Status.DOING, attempt=task.attempt + 1, **_lease(slot, now))


def _lease(slot: int, now: datetime) -> dict[str, Any]:
    return {"slot": slot, "lease_until": lease_end(now), "reason": ""}


def is_last_attempt(work: Work) -> bool:
    return work.failures >= MOST_FAILURES - 1


def hand_back(work: Work) -> None:
    _move(work, Status.WAITING, not_before=None)


def amend(work: Work, **changes: Any) -> None:
    """Change what unfinished work asks for. A worker that has it meets the fence and lets go."""
    if any(getattr(work, name) != value for name, value in changes.items()):
        _move(work, Status.WAITING, not_before=None, **changes)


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


def succeed(work: Work, now: datetime, file: str, excerpts: list[Excerpt], shortfall: str) -> None:
    _drop_file(work)
    record_excerpts(work, excerpts)
    result: dict[str, Any] = {"row_count": sum(each.row_count or 0 for each in excerpts)}
    if isinstance(work, Batch):
        result |= dates_of(excerpts)
    elif work.keeps_earlier_file:  # If the retry got less, the new file has the earlier comments.
        result |= {"snapshot": excerpts[0].snapshot, "oldest_data_at": None}
    _move(work, Status.SUCCESS, finished_at=now, file=file, reason=shortfall, failures=0, **result)


def fail(work: OneOrMany, now: datetime, reason: str, error: str = "") -> None:
    _move(work, Status.FAILED, finished_at=now, reason=reason, last_error=error)


def cancel(work: OneOrMany, now: datetime, reason: str = "") -> None:
    _move(work, Status.CANCEL, finished_at=now, reason=reason)


def requeue(work: OneOrMany, now: datetime, **changes: Any) -> None:
    """Send finished work to the back of the queue. A file stays until `succeed` replaces it."""
    fresh_start: dict[str, Any] = {"not_before": None, "finished_at": None, "failures": 0}
    changes.setdefault("started_over", False)
    if not (isinstance(work, Work) and work.file):
        fresh_start["row_count"] = None
    _move(work, Status.WAITING, queued_at=now, reason="", **fresh_start, **changes)


def expire(work: Work, now: datetime, reason: str = "") -> None:
    _drop_file(work)
    record_excerpts(work, [])
    stored: dict[str, Any] = (
        {"snapshot": None, "oldest_data_at": None}
        if isinstance(work, DownloadTask)
        else {"cursor": {}}
    )
    _move(work, Status.EXPIRED, finished_at=now, reason=reason, file="", **stored)


@receiver(post_delete, sender=DownloadTask)
@receiver(post_delete, sender=Batch)
def _drop_file(instance: Work, **signal: Any) -> None:
    if instance.file.name:
        transaction.on_commit(partial(discard, default_storage, instance.file.name), robust=True)


def _move(work: OneOrMany, status: Status, **changes: Any) -> None:
    changes["status"] = status
    if isinstance(work, Work):
        _set(work, **changes)
        work.save(update_fields=changes)
    else:
        work.update(**changes)


def _set(work: Work, **changes: Any) -> None:
    for name, value in changes.items():
        setattr(work, name, value)
