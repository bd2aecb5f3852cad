"""Where a task stands, for pages, the admin and commands."""

from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import Q

from downloads.models import UNFINISHED, DownloadTask, Snapshot, Status
from downloads.queue import deadlines, estimates, pauses, turns
from downloads.queue.control import State, peek
from downloads.queue.estimates import Estimate
from downloads.queue.pauses import Pause


@dataclass(frozen=True)
class Progress:
    estimate: Estimate | None = None
    pause: Pause | None = None
    ahead: int | None = None
    workers_silent: bool = False

    @property
    def will_run_out_of_time(self) -> bool:
        return bool(self.estimate and self.estimate.days_left > deadlines.fetch_time().days)


def progress_of(task: DownloadTask) -> Progress:
    if not task.is_unfinished:
        return Progress()
    state = peek()
    waiting = task.status == Status.WAITING
    is_next_step = task.needs_api or not task.is_batch
    has_a_place = waiting and is_next_step and not task.is_for_watch
    return Progress(
        estimate=_estimate(task),
        pause=pause_on_task(task, state) if waiting else None,
        ahead=turns.ahead_of(task, state) if has_a_place else None,
        workers_silent=not state.control.poller_is_alive if waiting else task.is_stalled,
    )


class Activity(NamedTuple):
    """What a script's progress bar shows."""

    activity: str
    comments: int
    expected: int | None


def activity_of(task: DownloadTask) -> Activity:
    progress = progress_of(task)
    estimate = progress.estimate
    counts = (estimate.rows, estimate.expected_rows) if estimate and estimate.rows else (0, None)
    return Activity(_in_a_word(task, progress), *counts)


def _in_a_word(task: DownloadTask, progress: Progress) -> str:
    if progress.pause:
        return "Paused"
    if progress.ahead:
        return f"Waiting behind {progress.ahead}"
    if task.is_batch and task.needs_api:
        return "Finding videos"
    return "Writing" if task.status == Status.DOING and not task.needs_api else "Fetching"


def _estimate(task: DownloadTask) -> Estimate | None:
    if task.stored_only or task.lists_only:
        return None
    if not task.is_batch:
        return estimates.estimate(task.snapshot) if task.snapshot else None
    counts = Q(tasks__batch=task.pk, tasks__status__in=[*UNFINISHED, Status.SUCCESS])
    if task.is_for_watch:  # Its other tasks are from earlier checks.
        counts &= Q(tasks__queued_at__gte=task.queued_at) | Q(tasks__status__in=UNFINISHED)
    counted = Snapshot.objects.filter(counts)
    return estimates.total(map(estimates.estimate, counted.only(*estimates.FIELDS_READ)))


def pause_on_task(task: DownloadTask, state: State) -> Pause | None:
    """Return the pause, if any, that keeps this waiting task from getting further."""
    on_search = pauses.pause_on_search(task, state.now)
    if on_search and not task.tasks.filter(status__in=UNFINISHED).exists():
        return on_search
    pause = pauses.pause_on_person(task.user_id, state, for_watch=task.is_for_watch)
    return pause if pause and (pause.stops_files_too or _only_needs_api(task)) else None


def _only_needs_api(task: DownloadTask) -> bool:
    if not task.is_batch or task.stored_only or task.out_of_time:
        return task.needs_api
    unfinished = task.tasks.filter(status__in=UNFINISHED)
    can_go_on = Q(status=Status.DOING) | Q(snapshot__finished_at__isnull=False)
    return (task.needs_api or unfinished.exists()) and not unfinished.filter(can_go_on).exists()


def percent_done(task: DownloadTask) -> int | None:
    estimate = _estimate(task)
    return estimate.percent if estimate else None
