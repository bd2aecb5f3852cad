"""Cancel, retry and expire, for owners, staff and housekeeping alike."""

from contextlib import suppress
from datetime import datetime
from typing import Any

from django.utils.translation import gettext as _

from downloads.models import Batch, DownloadTask, Status, Work
from downloads.models.work import RETRYABLE
from downloads.queue import batches, submit, transitions
from downloads.queue.lock import locked
from downloads.queue.submit import Refused
from downloads.queue.wake import wake
from downloads.reasons import Reason
from downloads.youtube.scope import Scope


class AlreadyQueued(Refused):
    def __init__(self, other: DownloadTask) -> None:
        super().__init__(_("Another download of this video is already in the queue."))
        self.other = other


def cancel(work: Work) -> None:
    """A batch is cancelled together with the unfinished tasks that are its alone."""
    with locked() as queue:
        work.refresh_from_db()
        if not work.is_unfinished:
            raise Refused(_("It has already finished."))
        transitions.cancel(work, queue.now)
        if isinstance(work, Batch) and not work.stored_only:
            for task in batches.own_tasks(work):
                transitions.cancel(task, queue.now)


def retry(work: Work) -> None:
    """A batch retries those of its tasks that did not succeed, then writes its file again."""
    with locked() as queue:
        work.refresh_from_db()
        if isinstance(work, Batch):
            _retry_batch(work, queue.now)
        elif isinstance(work, DownloadTask):
            submit.require_room(work.user_id, more=1)
            _retry_task(work, queue.now)
        wake()


def expire(work: Work) -> None:
    """Its comments go with the next housekeeping, unless another task needs them."""
    with locked() as queue:
        work.refresh_from_db()
        if work.status == Status.EXPIRED:
            raise Refused(_("It has already expired."))
        transitions.expire(work, queue.now)


def has_failures(batch: Batch) -> bool:
    """Whether a retry has anything to do."""
    if batch.is_retryable or batch.stored_only:
        return batch.is_retryable
    return batch.is_partial or batch.tasks.filter(status__in=RETRYABLE).exists()


def _retry_task(task: DownloadTask, now: datetime) -> None:
    if not task.is_retryable:
        raise Refused(_("Only a failed, cancelled or expired download can be retried."))
    stored_only = task.stored_only and task.snapshot_id is not None
    if not stored_only and (other := submit.open_fetch(task.user_id, task.video.youtube_id)):
        raise AlreadyQueued(other)
    transitions.requeue(task, now, stored_only=stored_only)


def _retry_batch(batch: Batch, now: datetime) -> None:
    if not has_failures(batch):
        raise Refused(_("None of its videos has failed."))
    if not batch.valid_conditions:
        raise Refused(Reason.INVALID_CONDITIONS.label)
    stored_only = batch.stored_only and batch.status != Status.EXPIRED
    if not stored_only:
        _retry_videos(batch, now)
    if batch.is_unfinished:
        transitions.hand_back(batch)
        return
    # Reading the lists again adds only the videos that the batch lacks.
    has_all_videos = batch.expanded and not batch.unread_lists and batch.entries.exists()
    unread: dict[str, Any] = {
        "expanded": False,
        "cursor": {},
        "unread_lists": [],
        "videos_not_listed": 0,
    }
    lists = {} if stored_only or has_all_videos else unread
    transitions.requeue(
        batch, now, stored_only=stored_only, out_of_time=False, comments_up_to=None, **lists
    )


def _retry_videos(batch: Batch, now: datetime) -> None:
    scope = batch.conditions.scope
    tasks = batch.tasks_in_order()
    short = [each for each in tasks if _fell_short(each) or not _covers(each, scope)]
    submit.require_room(batch.user_id, more=len(short))
    for task in short:
        with suppress(Refused):
            _retry_task(task, now)
        if not (task.is_unfinished and _covers(task, scope)):
            successor = batches.queue_for(batch, task.video.youtube_id, now)
            batch.entries.filter(task=task).update(task=successor)


def _fell_short(task: DownloadTask) -> bool:
    return task.is_retryable or bool(task.is_partial and task.snapshot and task.snapshot.is_short)


def _covers(task: DownloadTask, scope: Scope) -> bool:
    """False if the video has since been submitted again, for less than its batch wants."""
    own = task.valid_conditions
    return bool(own and own.scope.widened(scope) == own.scope)
