"""The queue at a glance, for the admin and `queue status`."""

from django.conf import settings
from django.db.models import Count

from downloads import clock, progress
from downloads.models import KINDS_OF_WORK, DownloadTask, Status, Work
from downloads.queue import holds, quota
from downloads.queue.lock import peek
from project import jobs


class Overview:
    def __init__(self) -> None:
        queue = peek()
        by_status = dict(DownloadTask.objects.values_list("status").annotate(Count("status")))
        waiting = DownloadTask.objects.filter(status=Status.WAITING).order_by("queued_at")
        running = [
            work for kind in KINDS_OF_WORK for work in kind.objects.filter(status=Status.DOING)
        ]

        self.counts: dict[Status, int] = {status: by_status.get(status, 0) for status in Status}
        self.running = [(work, percent_done(work)) for work in running]
        self.waiting_since = waiting.values_list("queued_at", flat=True).first()
        self.hold = holds.on_everyone(queue)
        self.paused_by_staff = queue.control.paused_by_staff
        self.units_today = quota.spent_today(queue.now)
        self.daily_quota: int = settings.DAILY_QUOTA
        self.next_reset = clock.next_reset(queue.now)
        self.last_tick = queue.control.last_tick
        self.poller_is_alive = queue.control.poller_is_alive
        self.cache_jobs = jobs.waiting(jobs.Priority.CRITICAL)


def percent_done(work: Work) -> int | None:
    estimate = progress.estimate(work)
    return estimate.percent if estimate else None
