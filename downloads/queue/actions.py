"""Cancel, retry, expire and delete, for owners, staff and housekeeping alike."""

import time
from contextlib import suppress
from datetime import datetime
from typing import Any

from django.db.models import Q, QuerySet

from downloads.models import UNFINISHED, Batch, BatchEntry, DownloadTask, Status, Watch, Work
from downloads.models.excerpt import dates_of
from downloads.models.snapshot import retention
from downloads.models.watch import PausedBy
from downloads.models.work import RETRYABLE
from downloads.queue import snapshots, submitting, transitions, turns
from downloads.queue.control import locked, wake
from downloads.reasons import LASTING, Reason
from downloads.refusals import Refusal, Refused
from project.chunks import in_chunks
from project.database.bulk import let_others_write, upsert

TASKS_PER_STEP = 200
SECONDS_TO_LET_GO = 2

NOT_SHORT = ("", Reason.RELEVANCE_CUT)  # YouTube always cuts its ranking.
# The tasks of a batch that another try could improve.
FELL_SHORT = Q(status__in=RETRYABLE) | (Q(status=Status.SUCCESS) & ~Q(reason__in=NOT_SHORT))


class AlreadyQueued(Refused):
    def __init__(self, other: DownloadTask) -> None:
        super().__init__(Refusal.ALREADY_QUEUED)
        self.other = other


def cancel(work: Work) -> None:
    """A batch is cancelled together with its unfinished tasks."""
    with locked() as state:
        work.refresh_from_db()
        if not work.is_unfinished:
            raise Refused(Refusal.ALREADY_FINISHED)
        transitions.cancel(work, state.now)
        cancel_tasks_of(work, state.now)


def expire(work: Work, *, by_staff: bool = False) -> None:
    """Its comments go with the next housekeeping, unless another task or file needs them."""
    with locked() as state:
        work.refresh_from_db()
        if work.status == Status.EXPIRED:
            raise Refused(Refusal.ALREADY_EXPIRED)
        transitions.expire(work, state.now, Reason.EXPIRED_BY_STAFF if by_staff else "")
        cancel_tasks_of(work, state.now)
        if by_staff and isinstance(work, Batch) and work.for_watch:
            work.entries.all().delete()  # Housekeeping then deletes its tasks.
            Watch.objects.filter(batch=work).update(paused_by=PausedBy.STAFF, is_listed=False)


def delete(work: Work) -> None:
    """With its file, and a batch with its tasks. Comments go as after `expire`."""
    # Without one of its tasks, a batch would lack that video and not say so.
    if isinstance(work, DownloadTask) and work.entries.exists():
        raise Refused(Refusal.PART_OF_A_BATCH)
    # Expired first, so that a batch is never offered with some of its tasks gone.
    with suppress(Refused, type(work).DoesNotExist):
        expire(work)
    _wait_for_workers(work)
    tasks = work.tasks.all() if isinstance(work, Batch) else DownloadTask.objects.none()
    while True:
        with locked():
            some = list(tasks.values_list("pk", flat=True)[:TASKS_PER_STEP])
            DownloadTask.objects.filter(pk__in=some).delete()
            if len(some) < TASKS_PER_STEP:
                type(work)._default_manager.filter(pk=work.pk).delete()
                return
        let_others_write()


def _wait_for_workers(work: Work) -> None:
    """A leased row is what holds the slot, and lets its worker record the quota that it spent."""
    deadline = time.monotonic() + SECONDS_TO_LET_GO
    while time.monotonic() < deadline and turns.is_leased(work):
        time.sleep(0.05)


def retry(work: Work, *, browser_language: str | None = None) -> Work:
    """Return what goes on: the same work, or the task that takes its place in a batch."""
    with locked() as state:
        work.refresh_from_db()
        if not _accepts_retry(work):
            raise _why_not_retried(work)
        if turns.deactivated_people().filter(pk=work.user_id).exists():
            raise Refused(Refusal.OWNER_DEACTIVATED)
        wake()
        _localize(_request_of(work), browser_language)
        if isinstance(work, DownloadTask):
            return _retry_task(work, state.now)
        assert isinstance(work, Batch)
        return _retry_batch(work, state.now)


def may_retry(work: Work) -> bool:
    """Whether a retry is likely to help. `retry` also takes some others, as facts may change."""
    if work.reason in LASTING or not (work.valid_conditions and _accepts_retry(work)):
        return False
    if not isinstance(work, Batch) or (work.is_retryable and work.reason != Reason.NO_VIDEOS):
        return True
    lists = {reason for _, reason in work.unread_lists} - LASTING
    has_lists_to_read = not work.is_unfinished and bool(lists or not work.expanded)
    return has_lists_to_read or work.tasks.filter(FELL_SHORT).exclude(reason__in=LASTING).exists()


def _accepts_retry(work: Work) -> bool:
    if work.for_watch or _request_of(work).has_erased_filter:
        return False
    if work.is_retryable or work.stored_only:
        return work.is_retryable
    is_short = work.status == Status.SUCCESS and work.reason not in NOT_SHORT
    if isinstance(work, Batch):
        if is_short and (work.unread_lists or not work.expanded):
            return True
        return (is_short or work.is_unfinished) and work.tasks.filter(FELL_SHORT).exists()
    if not is_short or BatchEntry.objects.filter(fallback=work.pk).exists():
        return False
    # A fetch that ran out of time would not get further in the days that its file has left.
    is_worth_it = bool(work.file) and work.reason != Reason.OUT_OF_TIME
    return is_worth_it or BatchEntry.objects.filter(task=work.pk).exists()


def _why_not_retried(work: Work) -> Refused:
    if work.for_watch:
        return Refused(Refusal.PART_OF_A_WATCH)
    if _request_of(work).has_erased_filter:
        return Refused(Refusal.FILTER_ERASED)
    if isinstance(work, Batch):
        return Refused(Refusal.NOTHING_FAILED)
    successor = DownloadTask.objects.filter(
        entries__fallback=work.pk, status__in=UNFINISHED
    ).first()
    return AlreadyQueued(successor) if successor else Refused(Refusal.NOT_RETRYABLE)


def _request_of(work: Work) -> Work:
    """When it is retried, a batch's task takes its conditions from the batch."""
    return work.request


def _localize(request: Work, browser_language: str | None) -> None:
    """A retry writes a new file."""
    if request.valid_conditions:
        request.task_conditions = submitting.conditions_today(request, browser_language).to_json()
        request.save(update_fields=["task_conditions"])


def cancel_tasks_of(work: Work, now: datetime) -> None:
    if isinstance(work, Batch):
        transitions.cancel(work.tasks.filter(status__in=UNFINISHED), now)


def _retry_task(task: DownloadTask, now: datetime) -> DownloadTask:
    submitting.require_room(task.user_id, 1)
    if batch := task.batches.first():
        _require_valid(batch)
        if task.is_retryable:
            transitions.requeue(task, now, task_conditions=batch.task_conditions)
        else:
            [task] = _replace_partial(batch, batch.entries.filter(task=task), now)
        # Reopening a batch that stopped before all its videos were queued would fetch the rest.
        if batch.status != Status.EXPIRED and not batch.cursor.get("to_queue"):
            _reopen(batch, now)
    elif task.stored_only and task.snapshot:
        transitions.requeue(task, now)
    elif task.status == Status.SUCCESS:
        _fetch_again(task, now)
    else:
        _require_no_twin(task)
        transitions.requeue(task, now, stored_only=False, source=None)
    return task


def _fetch_again(task: DownloadTask, now: datetime) -> None:
    """A partial task starts a new snapshot. Its file goes by the date of the old one."""
    _require_valid(task)
    _require_no_twin(task)
    transitions.requeue(task, now, oldest_data_at=task.expires_at - retention())
    [snapshot] = snapshots.choose_for(task, [task.video], task.conditions.scope, now)
    transitions.amend(task, snapshot=snapshot)


def _retry_batch(batch: Batch, now: datetime) -> Batch:
    _require_valid(batch)
    if batch.stored_only and batch.status != Status.EXPIRED:
        transitions.requeue(batch, now)
        return batch
    short = batch.tasks.filter(FELL_SHORT)
    submitting.require_room(batch.user_id, short.count())
    ended = batch.tasks.filter(status__in=RETRYABLE)
    transitions.requeue(ended, now, task_conditions=batch.task_conditions)
    _replace_partial(batch, batch.entries.filter(task__in=short), now)
    has_all_videos = batch.expanded and not batch.unread_lists and batch.entries.exists()
    _reopen(batch, now, **({} if has_all_videos else Batch.unread()))
    return batch


def _replace_partial(
    batch: Batch, entries: QuerySet[BatchEntry], now: datetime
) -> list[DownloadTask]:
    """A partial task keeps its file, and gives its place to a new one."""
    successors = []
    entries = entries.select_related("task__video", "task__snapshot", "fallback__snapshot")
    for some in in_chunks(list(entries.order_by("pk"))):
        tasks = submitting.tasks_for(batch, [entry.task.video for entry in some], now)
        for entry, task in zip(some, tasks, strict=True):
            tries = filter(None, [entry.task, entry.fallback])
            entry.task, entry.fallback = task, max(tries, key=lambda each: each.rows_fetched)
        upsert(BatchEntry, some, "task", "fallback")
        successors += tasks
    return successors


def _reopen(batch: Batch, now: datetime, **lists: Any) -> None:
    """Have its file written anew, once its tasks have finished."""
    if batch.is_unfinished:
        transitions.hand_back(batch)
        return
    batch.excerpts.all().delete()
    fetching: dict[str, Any] = {"stored_only": False, "source": None, "out_of_time": False}
    dates = {} if batch.file else dates_of([])
    fingerprint = submitting.fingerprint(batch.sources, batch.conditions, batch.newest_videos)
    transitions.requeue(batch, now, fingerprint=fingerprint, **fetching, **dates, **lists)


def _require_valid(work: Work) -> None:
    if not work.valid_conditions:
        raise Refused(Refusal.INVALID_CONDITIONS)


def _require_no_twin(task: DownloadTask) -> None:
    others = submitting.unfinished_singles(task.user_id, task.video).filter(refresh=task.refresh)
    for other in others:
        if other.valid_conditions == task.valid_conditions:
            raise AlreadyQueued(other)
