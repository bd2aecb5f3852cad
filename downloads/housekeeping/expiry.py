from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any

from django.db.models import Q, QuerySet
from django.db.models.functions import Coalesce

from downloads import clock
from downloads.models import Batch, Comment, DownloadTask, Snapshot, Status, Video
from downloads.models.snapshot import retention
from downloads.queue import actions
from downloads.queue.lock import locked
from downloads.queue.submit import Refused
from project.jobs.exclusive import exclusive

# It runs every 10 minutes. Going a little early means that nothing outlives its date.
MARGIN = timedelta(minutes=15)
COMMENTS_PER_DELETE = 5000


@exclusive
def expire_tasks(*, dry_run: bool = False) -> dict[str, int]:
    """Expire what is due, and return how many of each kind that was."""
    cutoff = clock.now() + MARGIN - retention()
    tasks, batches = _due_tasks(cutoff), _due_batches(cutoff)
    stale_videos = Video.objects.filter(refreshed_at__lte=cutoff)
    counts = {
        "tasks": tasks.count(),
        "batches": batches.count(),
        "snapshots": _unneeded(despite=tasks).count(),
        "video titles": stale_videos.count(),
    }
    if not dry_run:
        _expire(tasks)
        _expire(batches)
        delete_unneeded_comments()
        blank = dict.fromkeys(["title", "channel_id", "channel_title"], "")
        stale_videos.update(**blank, comment_count=None, refreshed_at=None)
    return counts


def delete_unneeded_comments() -> None:
    with locked():
        # Under the lock, so that no task joins a snapshot whose comments are about to go.
        ids = list(_unneeded(despite=DownloadTask.objects.none()).values_list("pk", flat=True))
        for pk in ids:
            Snapshot.objects.filter(pk=pk).update(discarded=True)
    for pk in ids:
        _delete_snapshot(pk)


def _due_tasks(cutoff: datetime) -> QuerySet[DownloadTask]:
    due = Q(snapshot__started_at__lte=cutoff) | Q(snapshot=None, queued_at__lte=cutoff)
    return DownloadTask.objects.filter(due).exclude(status=Status.EXPIRED)


def _due_batches(cutoff: datetime) -> QuerySet[Batch]:
    batches = Batch.objects.alias(start=Coalesce("comments_up_to", "queued_at"))
    return batches.filter(start__lte=cutoff).exclude(status=Status.EXPIRED)


def _expire(due: QuerySet[Any]) -> None:
    for pk in list(due.values_list("pk", flat=True)):
        # Asked again under the lock: it may have been retried or resubmitted since.
        with locked(), suppress(Refused):
            for work in due.filter(pk=pk):
                actions.expire(work)


def _unneeded(*, despite: QuerySet[DownloadTask]) -> QuerySet[Snapshot]:
    needed = DownloadTask.objects.exclude(snapshot=None).exclude(pk__in=despite)
    return Snapshot.objects.exclude(pk__in=needed.values("snapshot"))


def _delete_snapshot(pk: int) -> None:
    """In short steps, since one long delete would hold up every other writer on SQLite."""
    ids = Comment.objects.filter(snapshot=pk).values_list("pk", flat=True)
    while some := list(ids[:COMMENTS_PER_DELETE]):
        Comment.objects.filter(pk__in=some).delete()
    Snapshot.objects.filter(pk=pk).delete()
