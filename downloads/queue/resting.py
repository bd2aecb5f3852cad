"""A request that is taken up after days of rest starts over, so that it has what is new."""

from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import Max, QuerySet, Sum

from downloads.models import Batch, DownloadTask, Excerpt, Snapshot, Status, Work
from downloads.models.snapshot import retention
from downloads.queue import transitions
from downloads.queue.snapshots import ABANDONED_AFTER
from downloads.reasons import Reason


def has_rested(request: Work, now: datetime) -> bool:
    """The more days of quota a new start would waste, the longer it may rest."""
    least = max(ABANDONED_AFTER, timedelta(minutes=settings.REUSE_MINUTES))
    if now - request.task_create_time <= least:
        return False
    done = _begun(request).aggregate(at=Max("advanced_at"), units=Sum("units"))
    return bool(
        done["at"] and now - done["at"] > least * max(done["units"] / settings.DAILY_QUOTA, 1)
    )


def take_up(work: Work, now: datetime) -> bool:
    """Return whether its request has started over. The caller holds the queue's lock.

    That happens once, or a job that needs two runs of a weekly command would never end. A watch
    needs none of this, since its next check catches up.
    """
    if work.for_watch or work.stored_only or now - work.task_create_time <= ABANDONED_AFTER:
        return False
    request = work.request
    if not (_is_fetching(request) and has_rested(request, now)):
        return False
    if request.started_over:
        _mark_outdated(request)
        work.refresh_from_db()  # Its worker would save the snapshot as it was before.
        return False
    if isinstance(request, Batch):
        _start_videos_over(request, now)
        transitions.requeue(request, now, started_over=True, **Batch.unread())
    else:
        transitions.requeue(request, now, started_over=True, snapshot=None)
    return True


def _is_fetching(request: Work) -> bool:
    """A batch that has a file is only retrying some of its videos."""
    if isinstance(request, Batch):
        return request.is_unfinished and not (request.file or request.out_of_time)
    return request.needs_api


def _start_videos_over(batch: Batch, now: datetime) -> None:
    begun = batch.tasks.filter(snapshot__advanced_at__isnull=False)
    for task in begun.exclude(file="").select_related("snapshot"):
        transitions.requeue(task, now, snapshot=None, oldest_data_at=task.expires_at - retention())
    unwritten = DownloadTask.objects.filter(pk__in=list(begun.values_list("pk", flat=True)))
    Excerpt.objects.filter(task__in=unwritten).delete()
    transitions.requeue(unwritten, now, snapshot=None)


def _mark_outdated(request: Work) -> None:
    keys = list(_begun(request).filter(gap="").values_list("pk", flat=True))
    Snapshot.objects.filter(pk__in=keys).update(gap=Reason.OUTDATED)
    if isinstance(request, Batch):
        request.tasks.filter(snapshot__in=keys, status=Status.SUCCESS).update(
            reason=Reason.OUTDATED
        )


def _begun(request: Work) -> QuerySet[Snapshot]:
    path = "tasks__entries__batch" if isinstance(request, Batch) else "tasks"
    return Snapshot.objects.filter(**{path: request}, advanced_at__isnull=False)
