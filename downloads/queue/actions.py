"""Cancel, retry and expire, for owners, staff and housekeeping alike."""

from datetime import datetime

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from downloads.models import UNFINISHED, Batch, DownloadTask, Status, Work
from downloads.models.work import RETRYABLE
from downloads.queue import submit, transitions
from downloads.queue.lock import locked
from downloads.queue.submit import Refused
from downloads.queue.wake import wake


class AlreadyQueued(Refused):
    def __init__(self, other: DownloadTask) -> None:
        super().__init__(_("Another download of this video is already in the queue."))
        self.other = other


def cancel(work: Work) -> None:
    """A batch is cancelled together with its unfinished tasks."""
    with locked() as queue:
        work.refresh_from_db()
        if not work.is_unfinished:
            raise Refused(_("It has already finished."))
        transitions.cancel(work, queue.now)
        if isinstance(work, Batch) and not work.stored_only:
            for task in work.tasks.filter(status__in=UNFINISHED):
                transitions.cancel(task, queue.now)


def retry(work: Work) -> None:
    """A batch retries those of its tasks that did not succeed, then writes its file again."""
    with locked() as queue:
        work.refresh_from_db()
        if isinstance(work, Batch):
            _retry_batch(work, queue.now)
        elif isinstance(work, DownloadTask):
            submit.require_room(work.user_id, [""])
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
    return batch.is_retryable or _failed_tasks(batch).exists()


def _failed_tasks(batch: Batch) -> QuerySet[DownloadTask]:
    failed = batch.tasks.filter(status__in=RETRYABLE)
    return failed.none() if batch.stored_only else failed


def _retry_task(task: DownloadTask, now: datetime) -> None:
    if not task.is_retryable:
        raise Refused(_("Only a failed, cancelled or expired download can be retried."))
    stored_only = task.stored_only and task.snapshot_id is not None
    rivals = DownloadTask.objects.filter(user=task.user_id, video=task.video_id, open_fetch=True)
    if not stored_only and (other := rivals.first()):
        raise AlreadyQueued(other)
    transitions.requeue(task, now, stored_only=stored_only)


def _retry_batch(batch: Batch, now: datetime) -> None:
    tasks = list(_failed_tasks(batch))
    if not (tasks or batch.is_retryable):
        raise Refused(_("None of its videos has failed."))
    submit.require_room(batch.user_id, [""] * len(tasks))
    for task in tasks:
        try:
            _retry_task(task, now)
        except AlreadyQueued as collision:
            batch.entries.filter(task=task).update(task=collision.other)
    if batch.is_unfinished:
        transitions.hand_back(batch)
    elif batch.expanded and (batch.stored_only or batch.entries.exists()):
        transitions.requeue(batch, now, comments_up_to=None)
    else:
        cursor = batch.cursor if batch.status == Status.CANCEL or batch.entries.exists() else {}
        unread = batch.unread_lists if cursor else []
        again = {"expanded": False, "cursor": cursor, "unread_lists": unread}
        transitions.requeue(batch, now, comments_up_to=None, **again)
