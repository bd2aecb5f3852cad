"""Every change of status. The caller holds the queue's lock."""

import secrets
from collections.abc import Mapping
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from django.conf import settings
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import F, QuerySet
from django.db.models.signals import post_delete
from django.dispatch import receiver

from downloads.models import DownloadTask, Excerpt, Status
from downloads.models.excerpt import dates_of, record_excerpts
from downloads.reasons import Reason
from project.database.bulk import update_all
from project.files import discard

MOST_FAILURES = 5
FIRST_BACKOFF = timedelta(seconds=5)
NO_ROOM_BACKOFF = timedelta(minutes=15)
NO_ROOM_ERROR = "the disk was full"
NO_RESULT: dict[str, Any] = {"file": "", "row_count": None, **dates_of([])}

# A queryset changes in one statement, which sends no signal, so posts no mail and ends no share.
OneOrMany = DownloadTask | QuerySet[DownloadTask]


def lease_end(now: datetime) -> datetime:
    return now + timedelta(seconds=settings.QUEUE_LEASE_SECONDS)


def start(task: DownloadTask, now: datetime) -> None:
    attempt = task.attempt + 1
    _move(task, Status.DOING, attempt=attempt, **_lease(secrets.randbits(63), now))


def start_in_slot(tasks: list[DownloadTask], slot: int, now: datetime) -> None:
    rows = DownloadTask.objects.filter(pk__in=[each.pk for each in tasks])
    _move(rows, Status.DOING, attempt=F("attempt") + 1, **_lease(slot, now))
    for task in tasks:
        _set(task, status=Status.DOING, attempt=task.attempt + 1, **_lease(slot, now))


def _lease(slot: int, now: datetime) -> dict[str, Any]:
    return {"slot": slot, "lease_until": lease_end(now), "reason": ""}


def is_last_attempt(task: DownloadTask) -> bool:
    return task.failures >= MOST_FAILURES - 1


def hand_back(task: DownloadTask) -> None:
    _move(task, Status.WAITING, not_before=None)


def amend(task: DownloadTask, **changes: Any) -> None:
    """Change what an unfinished task asks for. A worker that has it meets the fence and lets go."""
    if any(getattr(task, name) != value for name, value in changes.items()):
        _move(task, Status.WAITING, not_before=None, **changes)


def set_back(task: DownloadTask, now: datetime, error: str, *, backoff: bool = True) -> None:
    """Count an attempt that got nowhere."""
    failures = task.failures + 1
    if failures >= MOST_FAILURES:
        fail(task, now, Reason.TOO_MANY_ATTEMPTS, error)
        return
    _move(
        task,
        Status.WAITING,
        failures=failures,
        not_before=now + FIRST_BACKOFF * 2 ** (failures - 1) if backoff else None,
        reason=Reason.RETRYING,
        last_error=error,
    )


def wait_for_room(task: DownloadTask, now: datetime) -> None:
    """From its second time a task backs off, or one file that is too large would block all."""
    not_before = now + NO_ROOM_BACKOFF if task.last_error == NO_ROOM_ERROR else None
    reason = Reason.NO_ROOM
    _move(task, Status.WAITING, not_before=not_before, reason=reason, last_error=NO_ROOM_ERROR)


def wait_for_searches(task: DownloadTask, until: datetime) -> None:
    _move(task, Status.WAITING, not_before=until, reason=Reason.SEARCHES_ENDED)


def end_waits(tasks: QuerySet[DownloadTask], *reasons: Reason) -> None:
    tasks.filter(status=Status.WAITING, reason__in=reasons).update(not_before=None)


def succeed(
    task: DownloadTask, now: datetime, file: str, excerpts: list[Excerpt], shortfall: str
) -> None:
    _drop_file(task)
    record_excerpts(task, excerpts)
    _move(task, Status.SUCCESS, **_result(task, now, file, excerpts, shortfall))


def succeed_unwritten(results: Mapping[DownloadTask, Excerpt], now: datetime) -> None:
    """End tasks of a batch together, without files. Their batch posts the mail for them."""
    changed = set[str]()
    for task, excerpt in results.items():
        _drop_file(task)
        changes = {"status": Status.SUCCESS, **_result(task, now, "", [excerpt], excerpt.shortfall)}
        _set(task, **changes)
        changed.update(changes)
        excerpt.pk, excerpt.task = None, task
    Excerpt.objects.filter(task__in=list(results)).delete()
    Excerpt.objects.bulk_create(results.values())
    update_all(list(results), changed)


def _result(
    task: DownloadTask, now: datetime, file: str, excerpts: list[Excerpt], shortfall: str
) -> dict[str, Any]:
    row_count = None if task.lists_only else sum(each.row_count or 0 for each in excerpts)
    result: dict[str, Any] = {"row_count": row_count, **dates_of(excerpts)}
    if task.snapshot_id:  # If a retry got less, the new file has the earlier comments.
        result["snapshot"] = excerpts[0].snapshot or task.snapshot
    return {"finished_at": now, "file": file, "reason": shortfall, "failures": 0, **result}


def fail(task: OneOrMany, now: datetime, reason: str, error: str = "") -> None:
    _move(task, Status.FAILED, finished_at=now, reason=reason, last_error=error)


def cancel(task: OneOrMany, now: datetime, reason: str = "") -> None:
    _move(task, Status.CANCEL, finished_at=now, reason=reason)


def requeue(task: OneOrMany, now: datetime, **changes: Any) -> None:
    """Send a task to the back of the queue. A file stays until `succeed` replaces it."""
    fresh_start: dict[str, Any] = {"not_before": None, "finished_at": None, "failures": 0}
    changes.setdefault("started_over", False)
    _move(task, Status.WAITING, queued_at=now, reason="", **fresh_start, **changes)


def expire(task: DownloadTask, now: datetime, reason: str = "") -> None:
    _drop_file(task)
    record_excerpts(task, [])
    stored: dict[str, Any] = {"snapshot": None, "cursor": {}, **NO_RESULT}
    if task.stored_searches:
        kept = {query: each.without_videos().to_json() for query, each in task.searches.items()}
        stored["stored_searches"] = kept
    if task.lists_only:
        stored["unticked"] = []
    _move(task, Status.EXPIRED, finished_at=now, reason=reason, **stored)


@receiver(post_delete, sender=DownloadTask)
def _drop_file(instance: DownloadTask, **signal: Any) -> None:
    if instance.file.name:
        transaction.on_commit(partial(discard, default_storage, instance.file.name), robust=True)


def _move(task: OneOrMany, status: Status, **changes: Any) -> None:
    changes["status"] = status
    if isinstance(task, DownloadTask):
        _set(task, **changes)
        task.save(update_fields=changes)
    else:
        task.update(**changes)


def _set(task: DownloadTask, **changes: Any) -> None:
    for name, value in changes.items():
        setattr(task, name, value)
