"""Where a task or a batch stands, for pages and the progress bar."""

from collections import Counter
from dataclasses import dataclass

from django.db.models import Q

from downloads import estimates
from downloads.estimates import Estimate
from downloads.models import UNFINISHED, Batch, DownloadTask, Snapshot, Status, Work
from downloads.queue import holds, line, snapshots
from downloads.queue.holds import Hold
from downloads.queue.lock import Queue, peek


@dataclass(frozen=True)
class Progress:
    estimate: Estimate | None = None
    hold: Hold | None = None
    ahead: int | None = None
    workers_silent: bool = False

    @property
    def will_run_out_of_time(self) -> bool:
        return bool(self.estimate and self.estimate.days_left > snapshots.fetch_time().days)


def of(work: Work) -> Progress:
    if not work.is_unfinished:
        return Progress()
    queue = peek()
    waiting = work.status == Status.WAITING
    in_line = waiting and (isinstance(work, DownloadTask) or work.needs_api)
    return Progress(
        estimate=estimate(work),
        hold=hold_on(work, queue) if waiting else None,
        ahead=line.ahead_of(work, queue) if in_line else None,
        workers_silent=waiting and not queue.control.poller_is_alive,
    )


def estimate(work: Work) -> Estimate | None:
    if work.stored_only:
        return None
    if isinstance(work, DownloadTask):
        return estimates.estimate(work.snapshot) if work.snapshot else None
    counted = Snapshot.objects.filter(
        tasks__entries__batch=work.pk, tasks__status__in=[*UNFINISHED, Status.SUCCESS]
    )
    return estimates.total(map(estimates.estimate, counted.defer("cursor")))


def hold_on(work: Work, queue: Queue) -> Hold | None:
    """The pause, if any, that keeps this waiting work from getting any further."""
    hold = holds.on_fetches_of(work.user_id, queue)
    return hold if hold and (hold.stops_files_too or _only_needs_api(work)) else None


def statuses(batch: Batch) -> Counter[str]:
    return Counter(batch.tasks.values_list("status", flat=True))


def _only_needs_api(work: Work) -> bool:
    if not isinstance(work, Batch) or work.stored_only or work.out_of_time:
        return work.needs_api
    unfinished = work.tasks.filter(status__in=UNFINISHED)
    can_go_on = Q(status=Status.DOING) | Q(snapshot__finished_at__isnull=False)
    return (work.needs_api or unfinished.exists()) and not unfinished.filter(can_go_on).exists()
