"""Expires downloads and API data at their date, and erases what they held."""

import logging
from contextlib import suppress
from datetime import datetime, timedelta

from django.db.models import Exists, Min, OuterRef, Q, QuerySet

from downloads import clock, queue
from downloads.housekeeping import erasing
from downloads.housekeeping.cleanup import remove_stray_files
from downloads.models import (
    Block,
    ChangeSet,
    Comment,
    Description,
    DownloadTask,
    Excerpt,
    ListTitle,
    Snapshot,
    Status,
    Tally,
    Video,
    WatchedVideo,
)
from downloads.models.conditions import TYPED_FILTERS, with_typed_text_erased
from downloads.models.snapshot import kept_from, retention
from downloads.models.video import DETAILS
from downloads.refusals import Refused
from project.backups import leftovers
from project.chunks import in_chunks
from project.database import write_ahead_log
from project.jobs.exclusive import exclusive

logger = logging.getLogger(__name__)

# Expiry runs every 10 minutes. Going a little early means that nothing outlives its date.
MARGIN = timedelta(minutes=15)
READER_PATIENCE_SECONDS = 30
STILL_READABLE = (
    "A long read, such as a backup, keeps expired text in SQLite's files. "
    "The next expire_tasks after it ends removes that."
)


@exclusive
def expire_tasks(*, dry_run: bool = False) -> dict[str, int]:
    """Expire what is due, and return how many of each kind that was."""
    cutoff = clock.now() + MARGIN - retention()
    due = _due(cutoff)
    stale_videos = Video.objects.filter(refreshed_at__lte=cutoff)
    counts = {
        "tasks": due.exclude(video=None).count(),
        "batches": due.filter(video=None).count(),
        "snapshots": len(_unneeded(due, cutoff)),
        "video titles": stale_videos.count(),
    }
    if not dry_run:
        _expire(due)
        _discard_unneeded_snapshots(cutoff)
        stale_titles = ListTitle.objects.filter(read_at__lte=cutoff)
        _erase_tallies(cutoff)
        _erase(Snapshot.objects.filter(discarded=True), stale_videos, stale_titles)
        remove_stray_files()  # What a killed worker left holds comments too.
        leftovers.expire(cutoff)
    return counts


def next_expiry() -> datetime:
    """Return when the oldest comments that are stored now will be due."""
    held = Snapshot.objects.filter(_is_held(DownloadTask.objects.none(), clock.now() - retention()))
    oldest: datetime | None = held.aggregate(start=Min(kept_from("")))["start"]
    return (oldest or clock.now()) + retention()


def _discard_unneeded_snapshots(cutoff: datetime) -> None:
    with queue.locked():
        # The lock keeps a task from joining a snapshot whose comments are about to go.
        none = DownloadTask.objects.none()
        for ids in in_chunks(_unneeded(none, cutoff)):
            Snapshot.objects.filter(pk__in=ids).update(discarded=True)
        superseded = Snapshot.objects.exclude(_is_held(none, cutoff))
        WatchedVideo.objects.filter(earlier__in=superseded).update(earlier=None)
        # A layer stays for its rows, and the changes that it passed on may be older than those.
        ChangeSet.objects.filter(snapshot__in=superseded, noticed_at__isnull=False).delete()


def _erase_tallies(cutoff: datetime) -> None:
    """Those that went with a download, or were replaced, may have left copies in SQLite's file."""
    due = Tally.objects.filter(Q(kept_from__lte=cutoff) | Q(download__status=Status.EXPIRED))
    if due.exists() or Snapshot.objects.filter(discarded=True).exists():
        _note_erasing(unfinished=True)
        with erasing.rewriting(Tally):
            due.delete()


def _erase(
    snapshots: QuerySet[Snapshot], videos: QuerySet[Video], titles: QuerySet[ListTitle]
) -> None:
    newer = Description.objects.filter(video=OuterRef("video"), pk__gt=OuterRef("pk"))
    descriptions = Description.objects.filter(Q(video__in=videos) | Exists(newer))
    if any(each.exists() for each in (snapshots, videos, titles, descriptions, _with_typed_text())):
        _note_erasing(unfinished=True)
    _erase_typed_text()
    for model in (Block, Comment):
        erasing.erase(model.objects.filter(snapshot__in=snapshots))
    erasing.erase(descriptions)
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


def _due(cutoff: datetime) -> QuerySet[DownloadTask]:
    """A refresh can carry older replies over after a file of what it had so far was dated."""
    aged = Excerpt.objects.filter(snapshot__oldest_data_at__lte=cutoff).values("task")
    is_due = Q(start__lte=cutoff) | Q(pk__in=aged)
    return DownloadTask.objects.dated().filter(is_due).exclude(status=Status.EXPIRED)


def _expire(due: QuerySet[DownloadTask]) -> None:
    """A batch goes after its tasks, or it would first cancel them."""
    for pk in list(due.order_by("-batch", "pk").values_list("pk", flat=True)):
        # The date is read again under the lock, since the task may have been retried.
        with queue.locked(), suppress(Refused):
            for task in due.filter(pk=pk):
                queue.expire(task)


def _unneeded(due: QuerySet[DownloadTask], cutoff: datetime) -> list[int]:
    """Return the keys of the snapshots that nothing needs once those tasks have expired."""
    is_held = _is_held(due, cutoff)
    built_on = Snapshot.objects.filter(is_held).values_list("base", "layers")
    needed = {pk for base, layers in built_on.iterator() for pk in (base, *layers)}
    others = Snapshot.objects.exclude(is_held).values_list("pk", flat=True)
    return [pk for pk in others if pk not in needed]


def _is_held(due: QuerySet[DownloadTask], cutoff: datetime) -> Q:
    """Return SQL for the copies that are in use. Each is dated by the oldest of its layers."""
    tasks = DownloadTask.objects.exclude(snapshot=None).exclude(pk__in=due)
    files = Excerpt.objects.exclude(snapshot=None).exclude(task__in=due)
    watched = WatchedVideo.objects.alias(start=kept_from("earlier__")).filter(start__gt=cutoff)
    watched = watched.exclude(pk__in=WatchedVideo.objects.outdated())
    refreshing = queue.being_fetched().alias(start=kept_from("previous__")).filter(start__gt=cutoff)
    return (
        Q(pk__in=tasks.values("snapshot"))
        | Q(pk__in=files.values("snapshot"))
        | Q(pk__in=watched.values("earlier"))
        | Q(pk__in=refreshing.values("previous"))
    )


def _erase_typed_text() -> None:
    """An expired download's row stays, but a filter or an error in it can quote a comment."""
    if not _with_typed_text().exists():
        return
    # The lock keeps these downloads from being retried meanwhile.
    with erasing.rewriting(DownloadTask), queue.locked():
        for pk, conditions in list(_with_typed_text().values_list("pk", "task_conditions")):
            erased = with_typed_text_erased(conditions)
            DownloadTask.objects.filter(pk=pk).update(task_conditions=erased, last_error="")


def _with_typed_text() -> QuerySet[DownloadTask]:
    has_text = ~Q(last_error="")
    for name in TYPED_FILTERS:
        has_text |= Q(task_conditions__icontains=f'"{name}":')
    return DownloadTask.objects.filter(has_text, status=Status.EXPIRED)
