"""A download that has been idle for days starts over, so that it has the newest comments."""

from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import Max, QuerySet, Sum

from downloads.models import DownloadTask, Excerpt, Purpose, Snapshot, Status
from downloads.queue import transitions
from downloads.queue.snapshots import ABANDONED_AFTER
from downloads.reasons import Reason


def was_idle_too_long(download: DownloadTask, now: datetime) -> bool:
    """The more days of quota a new start would waste, the longer a download may be idle."""
    least = max(ABANDONED_AFTER, timedelta(minutes=settings.REUSE_MINUTES))
    if now - download.task_create_time <= least:
        return False
    done = _begun(download).aggregate(at=Max("advanced_at"), units=Sum("units"))
    return bool(
        done["at"] and now - done["at"] > least * max(done["units"] / settings.DAILY_QUOTA, 1)
    )


def restart_if_idle(task: DownloadTask, now: datetime) -> bool:
    """Return whether the task's download has started over. The caller holds the queue's lock.

    That happens once, or a job that needs two runs of a weekly command would never end. A watch
    needs none of this, since its next check catches up.
    """
    if task.purpose != Purpose.FETCH or now - task.task_create_time <= ABANDONED_AFTER:
        return False
    download = task.download
    if not (_is_fetching(download) and was_idle_too_long(download, now)):
        return False
    if download.started_over:
        _mark_outdated(download)
        task.refresh_from_db()  # Its worker would save the snapshot as it was before.
        return False
    _start_videos_over(download, now)
    transitions.requeue(download, now, started_over=True, snapshot=None, **download.unread())
    return True


def _is_fetching(download: DownloadTask) -> bool:
    """A batch that has a file is only retrying some of its videos."""
    if download.is_batch:
        return download.is_unfinished and not (download.file or download.out_of_time)
    return download.needs_api


def _start_videos_over(batch: DownloadTask, now: datetime) -> None:
    """A task that has a file keeps it until there is a new one."""
    begun = batch.tasks.filter(snapshot__advanced_at__isnull=False)
    unwritten = DownloadTask.objects.filter(
        pk__in=list(begun.filter(file="").values_list("pk", flat=True))
    )
    Excerpt.objects.filter(task__in=unwritten).delete()
    unwritten.update(**transitions.NO_RESULT)
    transitions.requeue(begun, now, snapshot=None)


def _mark_outdated(download: DownloadTask) -> None:
    keys = list(_begun(download).filter(gap="").values_list("pk", flat=True))
    Snapshot.objects.filter(pk__in=keys).update(gap=Reason.OUTDATED)
    download.tasks.filter(snapshot__in=keys, status=Status.SUCCESS).update(reason=Reason.OUTDATED)


def _begun(download: DownloadTask) -> QuerySet[Snapshot]:
    snapshots = DownloadTask.objects.of(download).values("snapshot")
    return Snapshot.objects.filter(pk__in=snapshots, advanced_at__isnull=False)
