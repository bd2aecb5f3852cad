"""What the whole queue is doing, why, and for whom: for the console and `queue status`.

The number of queries does not grow with the tasks or the people.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any, NamedTuple

from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import Case, Count, Exists, Min, OuterRef, Q, QuerySet, Value, When
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from downloads import clock
from downloads.models import DownloadTask, Purpose, Status
from downloads.queue import pauses, quota, turns
from downloads.queue.control import peek
from downloads.queue.pauses import Cause
from downloads.queue.progress import percent_done
from downloads.reasons import Reason
from project import jobs


class Running(NamedTuple):
    task: DownloadTask
    percent: int | None
    is_stalled: bool
    others: int  # Tasks of the same batch that share its slot.


@dataclass
class Waiting:
    """One person's tasks that wait for one reason."""

    person: str
    why: str
    since: datetime
    tasks: int = 0
    batches: int = 0

    @property
    def amount(self) -> str:
        counted = [
            (self.batches, ngettext("%(count)s batch", "%(count)s batches", self.batches)),
            (self.tasks, ngettext("%(count)s task", "%(count)s tasks", self.tasks)),
        ]
        return " + ".join(text % {"count": f"{count:,}"} for count, text in counted if count)


class Overview:
    def __init__(self) -> None:
        state = peek()
        self.now = state.now
        self.pause = pauses.pause_on_everyone(state)
        self.paused_by_staff = state.control.paused_by_staff
        self.last_tick = state.control.last_tick
        self.poller_is_alive = state.control.poller_is_alive
        self.slots: int = settings.QUEUE_CONCURRENCY
        self.slots_taken = turns.running()
        self.spending = quota.Spending(state.now)
        self.searching = quota.Spending(state.now, quota.SEARCHES)
        self.units_today = self.spending.total
        self.daily_quota = self.spending.daily_quota
        self.quota_day = clock.quota_day(state.now)
        self.next_reset = clock.next_reset(state.now)

    @cached_property
    def counts(self) -> dict[Status, int]:
        """Count the tasks that have a video."""
        everything = _counts(DownloadTask.objects.all())
        return {status: everything[status] - self.batch_counts[status] for status in Status}

    @cached_property
    def batch_counts(self) -> dict[Status, int]:
        return _counts(DownloadTask.objects.filter(video=None))

    @property
    def counts_by_status(self) -> list[tuple[Status, int, int]]:
        return [(status, self.counts[status], self.batch_counts[status]) for status in Status]

    @cached_property
    def cache_jobs(self) -> int:
        return jobs.waiting(jobs.Priority.CRITICAL)

    @cached_property
    def running(self) -> list[Running]:
        tasks = DownloadTask.objects.filter(status=Status.DOING)
        slots = defaultdict(list)
        for task in tasks.prefetch_related("user", "title", "video", "snapshot"):
            slots[task.slot].append(task)
        return [
            Running(first, percent_done(first), first.is_stalled, len(others))
            for first, *others in slots.values()
        ]

    @property
    def has_stalled_task(self) -> bool:
        return any(each.is_stalled for each in self.running)

    @cached_property
    def waiting(self) -> list[Waiting]:
        """The longest wait comes first."""
        groups = self._facts().annotate(count=Count("pk"), since=Min("queued_at"))
        names = _names(group["user"] for group in groups)
        found: dict[tuple[int, str], Waiting] = {}
        for group in sorted(groups, key=lambda each: each["since"]):
            user_id, why = group["user"], self._explain(group)
            first = Waiting(names.get(user_id, ""), why, group["since"])
            waiting = found.setdefault((user_id, why), first)
            waiting.batches += group["count"] if group["is_batch"] else 0
            waiting.tasks += 0 if group["is_batch"] else group["count"]
        return list(found.values())

    @property
    def waiting_since(self) -> datetime | None:
        return self.waiting[0].since if self.waiting else None

    def why_each_waits(self, pks: Iterable[int]) -> dict[int, str]:
        rows = self._facts("pk").filter(pk__in=pks)
        return {row["pk"]: self._explain(row) for row in rows}

    @cached_property
    def spenders(self) -> list[tuple[str, int]]:
        """Return names and units, the largest first. Probes and deleted accounts have no name."""
        return _with_names(self.spending.by_person)

    @cached_property
    def searchers(self) -> list[tuple[str, int]]:
        return _with_names(self.searching.by_person)

    @property
    def watch_share(self) -> str:
        return _("Watches have spent %(spent)s of the %(share)s units that they may.") % {
            "spent": f"{self.spending.by_watches:,}",
            "share": f"{self.spending.watch_share:,}",
        }

    @property
    def reserve(self) -> str:
        spending = self.spending
        if spending.is_released:
            return _("The reserve is released until the reset.")
        if not spending.is_shared:
            return _("No reserve is kept from someone who has had the site alone for a week.")
        return _(
            "The last %(reserve)s units are the reserve, kept until %(time)s for people who have "
            "spent under %(little)s."
        ) % {
            "reserve": f"{spending.reserve:,}",
            "little": f"{spending.little:,}",
            "time": clock.with_zone(spending.release_time),
        }

    def _facts(self, *fields: str) -> QuerySet[Any, dict[str, Any]]:
        """Select what `_explain` needs to know of each waiting task, by the claim's own rules.

        Each rule costs a look-up for each row, so it is applied only when it can be the cause.
        """
        itself = DownloadTask.objects.filter(pk=OuterRef("pk"))
        is_ready: Any = Exists(itself.ready(may_fetch=True))
        if not 0 < self.slots_taken < self.slots:  # Then only a batch can be waiting for another.
            is_ready = Case(When(video=None, then=is_ready), default=True)
        spending = self.spending
        may_not_fetch = self.pause or spending.is_down_to_reserve or spending.is_watch_share_spent
        waiting: QuerySet[Any] = DownloadTask.objects.filter(status=Status.WAITING)
        return waiting.values(
            "user",
            "purpose",
            "reason",
            *fields,
            is_batch=Q(video=None),
            is_ready=is_ready,
            only_writes=Exists(itself.ready(may_fetch=False)) if may_not_fetch else Value(False),
            backs_off=Case(When(not_before__gt=self.now, then=True), default=False),
        )

    def _explain(self, facts: dict[str, Any]) -> str:
        """Of several causes, name the one that is likely to last longest."""
        if self.pause and self.pause.stops_files_too:
            return _in_short(self.pause.cause)
        if facts["is_batch"] and not facts["is_ready"]:
            return _("Waits for its videos")
        if facts["backs_off"] and facts["reason"] == Reason.SEARCHES_ENDED:
            return _in_short(Cause.SEARCHES)
        for_watch = facts["purpose"] == Purpose.WATCH
        if not facts["only_writes"] and (cause := self._stops_fetching(facts["user"], for_watch)):
            return _in_short(cause)
        if not self.poller_is_alive:
            return _("The workers are silent")
        if facts["backs_off"]:
            return _("Backing off after a fault")
        if not facts["is_ready"]:
            return _("Another task is fetching the same video")
        if for_watch:
            return _("A watch, which goes after other work")
        return _("About to start") if self.slots_taken < self.slots else _("No free slot")

    def _stops_fetching(self, user_id: int, for_watch: bool) -> Cause | None:
        if self.pause:
            return self.pause.cause
        return pauses.quota_limit(self.spending, user_id, for_watch=for_watch)


def _in_short(cause: Cause) -> str:
    return {
        Cause.STAFF: _("Paused by staff"),
        Cause.QUOTA: _("Today's quota is used up"),
        Cause.NO_QUOTA: _("YouTube gives no quota"),
        Cause.RESERVE: _("Only the reserve is left, and it is kept for others"),
        Cause.WATCH_SHARE: _("Watches have spent their share of today's quota"),
        Cause.SEARCHES: _("Today's searches, or this person's share of them, are used up"),
        Cause.KEY: _("The API key is refused"),
        Cause.NETWORK: _("YouTube cannot be reached"),
        Cause.COMMENTS: _("YouTube gives no comments"),
        Cause.DISK: _("Disk full"),
    }[cause]


def _counts(tasks: QuerySet[DownloadTask]) -> dict[Status, int]:
    by_status = dict(tasks.values_list("status").annotate(Count("status")))
    return {status: by_status.get(status, 0) for status in Status}


def _with_names(spent: dict[int | None, int]) -> list[tuple[str, int]]:
    names = _names(spent)
    return [(names.get(user_id or 0, ""), amount) for user_id, amount in spent.items()]


def _names(user_ids: Iterable[int | None]) -> dict[int, str]:
    people = User.objects.filter(pk__in={pk for pk in user_ids if pk})
    return dict(people.values_list("pk", "username"))
