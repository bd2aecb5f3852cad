import logging
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any

from django.db.models import Min, Q, QuerySet

from downloads import clock, queue
from downloads.housekeeping import erasing, typed_text
from downloads.housekeeping.cleanup import remove_stray_files
from downloads.models import (
    Batch,
    Block,
    Comment,
    DownloadTask,
    Excerpt,
    ListTitle,
    Snapshot,
    Status,
    Video,
)
from downloads.models.snapshot import kept_from, retention
from downloads.models.video import DETAILS
from downloads.refusals import Refused
from project.backups import leftovers
from project.chunks import in_chunks
from project.database import write_ahead_log
from project.database.bulk import let_others_write
from project.jobs.exclusive import exclusive

logger = logging.getLogger(__name__)

# It runs every 10 minutes. Going a little early means that nothing outlives its date.
MARGIN = timedelta(minutes=15)
READER_PATIENCE_SECONDS = 30
TASKS_PER_STEP = 100
STILL_READABLE = (
    "A long read, such as a backup, keeps expired text in SQLite's files. "
    "The next expire_tasks after it ends removes that."
)


@exclusive
def expire_tasks(*, dry_run: bool = False) -> dict[str, int]:
    """Expire what is due, and return how many of each kind that was."""
    cutoff = clock.now() + MARGIN - retention()
    tasks, batches = _due_tasks(cutoff), _due_batches(cutoff)
    stale_videos = Video.objects.filter(refreshed_at__lte=cutoff)
    counts = {
        "tasks": tasks.count(),
        "batches": batches.count(),
        "snapshots": _unneeded(tasks, batches, cutoff).count(),
        "video titles": stale_videos.count(),
    }
    if not dry_run:
        _expire(tasks)
        _expire(batches)
        _delete_superseded()
        _discard_unneeded_snapshots(cutoff)
        stale_titles = ListTitle.objects.filter(read_at__lte=cutoff)
        _erase(Snapshot.objects.filter(discarded=True), stale_videos, stale_titles)
        remove_stray_files()  # What a killed worker left holds comments too.
        leftovers.expire(cutoff)
    return counts


def next_expiry() -> datetime:
    """When the oldest comments that are stored now will be due."""
    oldest: datetime | None = Snapshot.objects.aggregate(start=Min(kept_from("")))["start"]
    return (oldest or clock.now()) + retention()


def _delete_superseded() -> None:
    for some in in_chunks(
        list(queue.superseded_tasks().values_list("pk", flat=True)), TASKS_PER_STEP
    ):
        with queue.locked():
            queue.superseded_tasks().filter(pk__in=some).delete()
        let_others_write()


def _discard_unneeded_snapshots(cutoff: datetime) -> None:
    with queue.locked():
        # Under the lock, so that no task joins a snapshot whose comments are about to go.
        unneeded = _unneeded(DownloadTask.objects.none(), Batch.objects.none(), cutoff)
        for ids in in_chunks(list(unneeded.values_list("pk", flat=True))):
            Snapshot.objects.filter(pk__in=ids).update(discarded=True)


def _erase(
    snapshots: QuerySet[Snapshot], videos: QuerySet[Video], titles: QuerySet[ListTitle]
) -> None:
    if snapshots.exists() or videos.exists() or titles.exists() or typed_text.is_left():
        _note_erasing(unfinished=True)
    typed_text.erase()
    for model in (Block, Comment):
        erasing.erase(model.objects.filter(snapshot__in=snapshots))
    for ids in in_chunks(list(snapshots.values_list("pk", flat=True))):
        Snapshot.objects.filter(pk__in=ids).delete()
    if videos.exists():
        blank = Video()
        with erasing.rewriting(Video):
            videos.update(**{name: getattr(blank, name) for name in DETAILS}, refreshed_at=None)
    if titles.exists():
        with erasing.rewriting(ListTitle):
            titles.delete()
    if not queue.peek().control.erasing_unfinished:
        return
    if write_ahead_log.empty(READER_PATIENCE_SECONDS):
        _note_erasing(unfinished=False)
    else:
        logger.warning(STILL_READABLE)


def _note_erasing(*, unfinished: bool) -> None:
    with queue.locked() as state:
        state.control.erasing_unfinished = unfinished
        state.control.save()


def _due_tasks(cutoff: datetime) -> QuerySet[DownloadTask]:
    return DownloadTask.objects.dated().filter(Q(start__lte=cutoff)).exclude(status=Status.EXPIRED)


def _due_batches(cutoff: datetime) -> QuerySet[Batch]:
    """A refresh can take older replies over after a file of what it had so far was dated."""
    aged = Excerpt.objects.filter(snapshot__oldest_data_at__lte=cutoff, batch__isnull=False)
    batches: QuerySet[Batch] = Batch.objects.dated()
    due = Q(start__lte=cutoff) | Q(pk__in=aged.values("batch"))
    return batches.filter(due).exclude(status=Status.EXPIRED)


def _expire(due: QuerySet[Any]) -> None:
    for pk in list(due.values_list("pk", flat=True)):
        # Asked again under the lock: it may have been retried or resubmitted since.
        with queue.locked(), suppress(Refused):
            for work in due.filter(pk=pk):
                queue.expire(work)


def _unneeded(
    due_tasks: QuerySet[DownloadTask], due_batches: QuerySet[Batch], cutoff: datetime
) -> QuerySet[Snapshot]:
    """The snapshots that nothing needs once those have expired."""
    tasks = DownloadTask.objects.exclude(snapshot=None).exclude(pk__in=due_tasks)
    # A task that is being retried has a new snapshot, and its file still has the old one.
    of_tasks = Q(task__oldest_data_at__isnull=False) & ~Q(task__in=due_tasks)
    of_batches = Q(batch__isnull=False) & ~Q(batch__in=due_batches)
    files = Excerpt.objects.filter(of_tasks | of_batches, snapshot__isnull=False)
    refreshing = queue.being_fetched().alias(start=kept_from("previous__")).filter(start__gt=cutoff)
    return Snapshot.objects.exclude(
        Q(pk__in=tasks.values("snapshot"))
        | Q(pk__in=files.values("snapshot"))
        | Q(pk__in=refreshing.values("previous"))
    )
