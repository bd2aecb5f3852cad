"""Ends fetches and batches while there is still time to download what they have."""

from datetime import datetime, timedelta

from django.db.models import Exists, OuterRef, Q

from downloads.models import UNFINISHED, DownloadTask, Purpose, Snapshot, Status
from downloads.models.snapshot import kept_from, retention
from downloads.queue import snapshots, transitions
from downloads.reasons import Reason

TIME_TO_DOWNLOAD = timedelta(days=3)
# A late retry gets this long, although its batch is out of time from the start.
TIME_FOR_A_RETRY = timedelta(hours=1)
# A batch that began late would otherwise expire unfinished, however young its videos are.
CLOSED_BEFORE_EXPIRY = timedelta(hours=2)


def fetch_time() -> timedelta:
    """A fetch may take this long and still leave time to download its file."""
    return retention() - min(TIME_TO_DOWNLOAD, retention() / 2)


def close_overdue(now: datetime) -> None:
    """The caller holds the queue's lock."""
    _close_snapshots(now)
    _close_batches(now)


def _close_snapshots(now: datetime) -> None:
    # Every claim asks this, and no index would serve `kept_from()`.
    is_old = Q(started_at__lte=now - fetch_time()) | Q(oldest_data_at__lte=now - fetch_time())
    overdue = snapshots.being_fetched().filter(is_old, row_count__gt=0)
    if ids := list(overdue.values_list("pk", flat=True)):
        Snapshot.objects.filter(pk__in=ids).update(finished_at=now, gap=Reason.OUT_OF_TIME)


def _close_batches(now: datetime) -> None:
    old_videos = DownloadTask.objects.alias(start=kept_from("snapshot__")).filter(
        batch=OuterRef("pk"), start__lte=now - fetch_time(), snapshot__row_count__gt=0
    )
    overdue = DownloadTask.objects.filter(
        Q(Exists(old_videos)) | Q(queued_at__lte=now - retention() + CLOSED_BEFORE_EXPIRY),
        queued_at__lte=now - TIME_FOR_A_RETRY,
        status=Status.WAITING,
        purpose=Purpose.FETCH,
        video=None,
        out_of_time=False,
    )
    for batch in overdue:
        fetching = batch.tasks.filter(status__in=UNFINISHED, snapshot__finished_at=None)
        transitions.fail(fetching, now, Reason.OUT_OF_TIME)
        batch.out_of_time = True
        batch.save(update_fields=["out_of_time"])
