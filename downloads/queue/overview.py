"""Where the whole queue stands, for the admin and `queue status`."""

from django.conf import settings
from django.db.models import Count

from downloads import clock
from downloads.models import KINDS_OF_WORK, DownloadTask, Status
from downloads.queue import pauses, quota
from downloads.queue.control import peek
from downloads.queue.progress import percent_done
from project import jobs


class Overview:
    def __init__(self) -> None:
        state = peek()
        by_status = dict(DownloadTask.objects.values_list("status").annotate(Count("status")))
        waiting = DownloadTask.objects.filter(status=Status.WAITING).order_by("queued_at")
        running = [
            work for kind in KINDS_OF_WORK for work in kind.objects.filter(status=Status.DOING)
        ]

        self.counts: dict[Status, int] = {status: by_status.get(status, 0) for status in Status}
        self.running = [(work, percent_done(work)) for work in running]
        self.waiting_since = waiting.values_list("queued_at", flat=True).first()
        self.pause = pauses.pause_on_everyone(state)
        self.paused_by_staff = state.control.paused_by_staff
        self.units_today = quota.spent_today(state.now)
        self.daily_quota: int = settings.DAILY_QUOTA
        self.next_reset = clock.next_reset(state.now)
        self.last_tick = state.control.last_tick
        self.poller_is_alive = state.control.poller_is_alive
        self.cache_jobs = jobs.waiting(jobs.Priority.CRITICAL)
