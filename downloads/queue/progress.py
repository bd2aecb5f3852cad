"""Where a task or a batch stands, for pages, the admin and commands."""

from dataclasses import dataclass

from django.db.models import Q

from downloads.models import UNFINISHED, Batch, DownloadTask, Snapshot, Status, Work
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


def progress_of(work: Work) -> Progress:
    if not work.is_unfinished:
        return Progress()
    state = peek()
    waiting = work.status == Status.WAITING
    is_next_step = isinstance(work, DownloadTask) or work.needs_api
    has_a_place = waiting and is_next_step and not work.for_watch
    return Progress(
        estimate=_estimate(work),
        pause=pause_on_work(work, state) if waiting else None,
        ahead=turns.ahead_of(work, state) if has_a_place else None,
        workers_silent=not state.control.poller_is_alive if waiting else work.is_stalled,
    )


def _estimate(work: Work) -> Estimate | None:
    if work.stored_only:
        return None
    if isinstance(work, DownloadTask):
        return estimates.estimate(work.snapshot) if work.snapshot else None
    tasks = Q(tasks__entries__batch=work.pk, tasks__status__in=[*UNFINISHED, Status.SUCCESS])
    if work.for_watch:  # Its other tasks are from earlier checks.
        tasks &= Q(tasks__queued_at__gte=work.queued_at) | Q(tasks__status__in=UNFINISHED)
    counted = Snapshot.objects.filter(tasks)
    return estimates.total(map(estimates.estimate, counted.defer("cursor")))


def pause_on_work(work: Work, state: State) -> Pause | None:
    """The pause, if any, that keeps this waiting work from getting any further."""
    pause = pauses.pause_on_person(work.user_id, state, for_watch=work.for_watch)
    return pause if pause and (pause.stops_files_too or _only_needs_api(work)) else None


def _only_needs_api(work: Work) -> bool:
    if not isinstance(work, Batch) or work.stored_only or work.out_of_time:
        return work.needs_api
    unfinished = work.tasks.filter(status__in=UNFINISHED)
    can_go_on = Q(status=Status.DOING) | Q(snapshot__finished_at__isnull=False)
    return (work.needs_api or unfinished.exists()) and not unfinished.filter(can_go_on).exists()


def percent_done(work: Work) -> int | None:
    estimate = _estimate(work)
    return estimate.percent if estimate else None
