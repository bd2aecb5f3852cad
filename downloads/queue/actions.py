"""Cancel, retry, expire and delete, for owners, staff and housekeeping alike.

Given several tasks, an action returns those that it could change, and raises if there are none.
"""

import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from typing import Any

from django.db.models import Q, QuerySet

from downloads.models import UNFINISHED, DownloadTask, Purpose, Status, Watch
from downloads.models.task import RETRYABLE
from downloads.models.watch import PausedBy
from downloads.queue import repeats, snapshots, submitting, transitions, turns
from downloads.queue.control import locked, wake
from downloads.reasons import LASTING, Reason
from downloads.refusals import Refusal, Refused
from project.chunks import in_chunks
from project.database.bulk import let_others_write

TASKS_PER_STEP = 200
SECONDS_TO_RELEASE = 2

NOT_SHORT = ("", Reason.RELEVANCE_CUT)  # YouTube always cuts its ranking.
# Another try could improve these tasks of a batch.
FELL_SHORT = Q(status__in=RETRYABLE) | (Q(status=Status.SUCCESS) & ~Q(reason__in=NOT_SHORT))


class AlreadyQueued(Refused):
    def __init__(self, other: DownloadTask) -> None:
        super().__init__(Refusal.ALREADY_QUEUED)
        self.other = other


def cancel(*tasks: DownloadTask, by_staff: bool = False) -> list[DownloadTask]:
    """A batch is cancelled together with its unfinished tasks."""
    with locked() as state:
        if not (chosen := [each for each in _reload(tasks) if each.is_unfinished]):
            raise Refused(Refusal.ALREADY_FINISHED)
        reason = Reason.CANCELLED_BY_STAFF if by_staff else ""
        transitions.cancel(_rows_of(chosen), state.now, reason)
        for batch in (each for each in chosen if each.is_batch):
            cancel_tasks_of(batch, state.now, reason)
        return _reload(chosen)


def cancel_tasks_of(batch: DownloadTask, now: datetime, reason: str = "") -> None:
    transitions.cancel(batch.tasks.filter(status__in=UNFINISHED), now, reason)


def expire(*tasks: DownloadTask, by_staff: bool = False) -> list[DownloadTask]:
    """The comments go with the next housekeeping, unless another task or file needs them."""
    with locked() as state:
        if not (chosen := [each for each in _reload(tasks) if each.status != Status.EXPIRED]):
            raise Refused(Refusal.ALREADY_EXPIRED)
        for task in chosen:
            transitions.expire(task, state.now, Reason.EXPIRED_BY_STAFF if by_staff else "")
        for batch in (each for each in chosen if each.is_batch):
            cancel_tasks_of(batch, state.now)
            paused = {"paused_by": PausedBy.STAFF, "is_listed": False}
            if by_staff and Watch.objects.filter(task=batch).update(**paused):
                _drop_copies(batch, state.now)
        return chosen


def _drop_copies(check: DownloadTask, now: datetime) -> None:
    """A leased task is only expired, since its row holds the slot until its worker has billed."""
    check.tasks.filter(lease_until=None).delete()
    for task in check.tasks.all():
        transitions.expire(task, now)
    check.watch.videos.update(earlier=None)


def _rows_of(tasks: Sequence[DownloadTask]) -> QuerySet[DownloadTask]:
    """Filter by key alone: given a status too, SQLite would read every task that has it."""
    return DownloadTask.objects.filter(pk__in=[each.pk for each in tasks])


def _reload(tasks: Sequence[DownloadTask]) -> list[DownloadTask]:
    """Refresh many tasks in one query, and return those that have not been deleted."""
    if not (stored := _rows_of(tasks).in_bulk()):
        raise DownloadTask.DoesNotExist
    left = [each for each in tasks if each.pk in stored]
    for task in left:
        vars(task).update(vars(stored[task.pk]))
    return left


def delete(download: DownloadTask) -> bool:
    """Delete a download with its file and its tasks, and return whether it still existed."""
    if download.batch_id:  # The batch would lack that video and not say so.
        raise Refused(Refusal.PART_OF_A_BATCH)
    # The download expires first, so that a batch is never offered with some of its tasks gone.
    with suppress(Refused, DownloadTask.DoesNotExist):
        expire(download)
    _wait_for_workers(download)
    while True:
        with locked():
            some = list(download.tasks.values_list("pk", flat=True)[:TASKS_PER_STEP])
            DownloadTask.objects.filter(pk__in=some).delete()
            if len(some) < TASKS_PER_STEP:
                return bool(DownloadTask.objects.filter(pk=download.pk).delete()[0])
        let_others_write()


def _wait_for_workers(download: DownloadTask) -> None:
    """A leased row is what holds the slot, and lets its worker record the quota that it spent."""
    deadline = time.monotonic() + SECONDS_TO_RELEASE
    while time.monotonic() < deadline and turns.is_leased(download):
        time.sleep(0.05)


def retry(
    *tasks: DownloadTask, browser_language: str | None = None, by_staff: bool = False
) -> list[DownloadTask]:
    """Retry one download, or any tasks of one batch.

    A file stays until a new one is in place, which is in its owner's language and zone.
    """
    with locked() as state:
        left = _reload(tasks)
        submitting.require_repeatable(left[0].download)
        refusal = Refusal.NOTHING_FAILED if left[0].is_batch else Refusal.NOT_RETRYABLE
        if not (chosen := list(filter(_has_fallen_short, left))):
            raise Refused(refusal)
        task, download = chosen[0], chosen[0].download
        if turns.deactivated_people().filter(pk=task.user_id).exists():
            raise Refused(Refusal.OWNER_DEACTIVATED)
        wake()
        download.task_conditions = submitting.conditions_today(download, browser_language).to_json()
        download.retried_by_staff = by_staff
        download.save(update_fields=["task_conditions", "retried_by_staff"])
        if task.stored_only and task.status != Status.EXPIRED:
            transitions.requeue(task, state.now)
        else:
            _fetch_again(chosen, state.now)
        return _reload(chosen)


def may_retry(task: DownloadTask) -> bool:
    """Return whether a retry is likely to help. `retry` takes others too, as facts may change."""
    try:
        submitting.require_repeatable(task.download)
    except Refused:
        return False
    if task.reason in LASTING or not _has_fallen_short(task):
        return False
    if not task.is_batch or (task.is_retryable and task.reason != Reason.NO_VIDEOS):
        return True
    lists = {reason for _, reason in task.lists_to_read_again} - LASTING
    has_lists_to_read = not task.is_unfinished and bool(lists or not task.expanded)
    return has_lists_to_read or task.tasks.filter(FELL_SHORT).exclude(reason__in=LASTING).exists()


def _has_fallen_short(task: DownloadTask) -> bool:
    if task.is_retryable or task.stored_only:
        return task.is_retryable
    is_short = task.status == Status.SUCCESS and task.reason not in NOT_SHORT
    if not task.is_batch:
        # A fetch that ran out of time would not get further in the days that its file has left.
        return is_short and (task.reason != Reason.OUT_OF_TIME or bool(task.batch_id))
    if is_short and (task.lists_to_read_again or not task.expanded):
        return True
    return (is_short or task.is_unfinished) and task.tasks.filter(FELL_SHORT).exists()


def _fetch_again(tasks: list[DownloadTask], now: datetime) -> None:
    task, download = tasks[0], tasks[0].download
    if download.stored_only:  # The comments that it was a file of have expired.
        download.purpose, download.source = Purpose.FETCH, None
        download.fingerprint = download.own_fingerprint
        download.save(update_fields=["purpose", "source", "fingerprint"])
    if not download.is_batch:
        _require_no_twin(download)
    short = task.tasks.filter(FELL_SHORT) if task.is_batch else _rows_of(tasks)
    _requeue_videos(download, short, now)
    if task.is_batch:
        has_all_videos = task.expanded and not task.lists_to_read_again and task.tasks.exists()
        _reopen(task, now, **({} if has_all_videos else task.unread()))
    # Reopening a batch that stopped before all its videos were queued would fetch the rest.
    elif task.batch and task.batch.status != Status.EXPIRED and not download.cursor.get("to_queue"):
        _reopen(download, now)


def _requeue_videos(download: DownloadTask, tasks: QuerySet[DownloadTask], now: datetime) -> None:
    """A stopped task goes on from its checkpoint, and a partial one begins again."""
    submitting.require_room(download.user_id, tasks.count())
    partial = list(tasks.exclude(status__in=RETRYABLE).select_related("video"))
    shared = {name: getattr(download, name) for name in ("task_conditions", "retried_by_staff")}
    transitions.requeue(tasks, now, **shared)
    for some in in_chunks(partial):
        videos = [each.video for each in some if each.video]
        chosen = snapshots.choose_for(download, videos, download.conditions.scope, now)
        for task, snapshot in zip(some, chosen, strict=True):
            task.snapshot = snapshot
        DownloadTask.objects.bulk_update(some, ["snapshot"])


def _reopen(batch: DownloadTask, now: datetime, **lists: Any) -> None:
    """Have the batch's file written anew, once its tasks have finished."""
    if batch.is_unfinished:
        transitions.hand_back(batch)
    else:
        transitions.requeue(batch, now, out_of_time=False, **lists)


def _require_no_twin(download: DownloadTask) -> None:
    for other in repeats.same_comments(download, Q(status__in=UNFINISHED)):
        if other.refresh == download.refresh and other.valid_conditions == download.conditions:
            raise AlreadyQueued(other)
