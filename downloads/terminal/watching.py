"""What `watch` does and says."""

from datetime import datetime

from django.template.defaultfilters import pluralize

from downloads import queue
from downloads.clock import with_zone
from downloads.comments.selection import Selection
from downloads.models import Watch
from downloads.queue import Pause
from downloads.reasons import LASTING, Reason
from downloads.terminal import reports
from downloads.terminal.bar import progress_bar
from downloads.terminal.waiting import work_on

LINKS_SHOWN = 5


def check_and_wait(watch: Watch) -> Pause | None:
    """Return once the check has ended, or with the pause that keeps it from ending."""
    queue.check_now(watch)
    with progress_bar(watch.task):
        return work_on(watch.task)


def has_failed(watch: Watch) -> bool:
    """A video that is private or closed is no failure for the exit status."""
    check = watch.task
    errors = check.tasks.exclude(reason__in={*LASTING, Reason.NOT_LISTED, Reason.STREAM_NOT_OVER})
    return check.is_retryable or (watch.is_failing and bool(check.unread_lists or errors.exists()))


def outcome(watch: Watch, began: datetime, units_before: int) -> str:
    watch.refresh_from_db()
    check = watch.task
    if check.is_retryable:
        return f"Watch {watch.pk}: {reports.failed(check)}"
    if not check.cursor:
        return f"Watch {watch.pk}: not checked yet."
    counts = Selection.of(check, check.conditions).changed_after(began).count_kinds()
    if watch.reason:
        counts = counts.of_a_part()  # What it could not read still shows its last copy.
    videos, units = watch.videos.count(), watch.units - units_before
    so_far = " so far" * check.is_unfinished
    found = reports.changes(counts) + so_far
    why = f" {watch.explanation} [{watch.reason}]" if watch.reason else ""
    return f"Watch {watch.pk}: {found}. Videos: {videos:,}. Units: {units:,}.{why}"


def line(watch: Watch) -> str:
    """A line has the watch's number and then its other fields, parted by tabs."""
    check = watch.task
    links = [each.url for each in check.sources]
    more = [f"+{len(links) - LINKS_SHOWN}"] * (len(links) > LINKS_SHOWN)
    fields = [
        watch.pk,
        check.user.username,
        watch.every,
        _state(watch),
        f"{watch.units} unit{pluralize(watch.units)}",
        " ".join(links[:LINKS_SHOWN] + more),
        " ".join(check.name.split()),
    ]
    return "\t".join(map(str, fields))


def _state(watch: Watch) -> str:
    check = watch.task
    if watch.paused_by:
        return f"paused by {watch.paused_by}"
    if watch.is_owner_deactivated:
        return "owner deactivated"
    if watch.outcome:
        trouble = f"{watch.outcome} [{watch.reason}], " if watch.reason else ""
        return f"{trouble}checked {with_zone(watch.checked_at)}"
    pause = queue.pause_on_task(check, queue.peek())
    return f"waiting: {pause.message}" if pause else "checking" if check.cursor else "queued"
