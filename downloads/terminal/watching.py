"""What `watch` does and says."""

from datetime import datetime

from downloads import queue
from downloads.clock import with_zone
from downloads.comments.selection import Selection
from downloads.models import Status, Watch
from downloads.queue import Pause
from downloads.terminal import reports
from downloads.terminal.bar import progress_bar
from downloads.terminal.waiting import work_on

LINKS_SHOWN = 5


def check(watch: Watch) -> Pause | None:
    """One that had begun earlier is finished first, since it has read yesterday's counts."""
    batch = watch.batch
    batch.refresh_from_db()
    with progress_bar(batch):
        if batch.is_unfinished and batch.cursor and (pause := work_on(batch)):
            return pause
        queue.check_now(watch)
        return work_on(watch.batch)


def outcome(watch: Watch, began: datetime, units_before: int) -> str:
    watch.refresh_from_db()
    batch = watch.batch
    if batch.status in (Status.FAILED, Status.CANCEL):
        return f"Watch {watch.pk}: {reports.failed(batch)}"
    counts = Selection.of(batch, batch.conditions).changed_after(began).count_kinds()
    videos, units = batch.entries.count(), watch.units - units_before
    return (
        f"Watch {watch.pk}: {reports.changes(counts)}, in {videos:,} videos, for {units:,} units."
    )


def line(watch: Watch) -> str:
    """Its number, and then fields that are parted by tabs."""
    batch = watch.batch
    links = [each.url for each in batch.sources]
    more = [f"+{len(links) - LINKS_SHOWN}"] * (len(links) > LINKS_SHOWN)
    fields = [
        watch.pk,
        batch.user.username,
        watch.every,
        _state(watch),
        f"{watch.units} units",
        " ".join(links[:LINKS_SHOWN] + more),
        " ".join(batch.name.split()),
    ]
    return "\t".join(map(str, fields))


def _state(watch: Watch) -> str:
    batch = watch.batch
    if watch.paused_by:
        return f"paused by {watch.paused_by}"
    if not batch.is_unfinished:
        failed = f"failed [{batch.reason}], " if batch.status == Status.FAILED else ""
        return f"{failed}checked {with_zone(watch.checked_at)}"
    pause = queue.pause_on_work(batch, queue.peek())
    return f"waiting: {pause.message}" if pause else "checking" if batch.cursor else "queued"
