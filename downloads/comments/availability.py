"""Whether a task has comments to show, and whether more are on their way."""

from django.utils import timezone

from downloads.models import DownloadTask, Snapshot, Status


def has_expired(task: DownloadTask) -> bool:
    """The date counts, even if housekeeping has yet to run."""
    return task.status == Status.EXPIRED or task.expires_at <= timezone.now()


def visible_snapshot(task: DownloadTask) -> Snapshot | None:
    snapshot = task.snapshot
    if snapshot and snapshot.row_count and not snapshot.discarded and not has_expired(task):
        return snapshot
    return None


def is_arriving(task: DownloadTask) -> bool:
    return task.is_unfinished and task.needs_api and not has_expired(task)
