"""Counts the units and searches spent, and shares out the watches' part and the day's last ones.

The count never pauses fetching for everyone: only the API knows when quota has really ended.
"""

from datetime import datetime, timedelta
from functools import cached_property
from typing import NamedTuple

from django.conf import settings
from django.db.models import F, Sum

from downloads import clock
from downloads.models import DownloadTask, QuotaUse, Turn

RESERVE = 1 / 5
LITTLE = 1 / 10  # Whoever has spent less of the day's quota may draw on the reserve.
SHARING_PERIOD = timedelta(days=7)
RELEASE_BEFORE_RESET = timedelta(hours=1)


class Measure(NamedTuple):
    """YouTube counts units and searches apart. Each is shared out by the same rules."""

    setting: str
    field: str  # Of `QuotaUse`, like the next.
    watch_field: str


UNITS = Measure("DAILY_QUOTA", "units", "watch_units")
SEARCHES = Measure("DAILY_SEARCHES", "searches", "watch_searches")


def record_units(
    user_id: int | None, units: int, now: datetime, task: DownloadTask | None = None
) -> None:
    """Count them for the person, and for the task's download. The caller holds the queue's lock."""
    if not units:
        return
    day = clock.quota_day(now)
    if task:
        DownloadTask.objects.filter(pk=task.batch_id or task.pk).update(
            units=F("units") + units,
            units_that_day=DownloadTask.units_on(day) + units,
            spent_on=day,  # Last, since MySQL lets each assignment see those before it.
        )
    _add(UNITS, units, user_id, now, for_watch=bool(task and task.is_for_watch))


def record_searches(task: DownloadTask, calls: int, now: datetime) -> None:
    if calls:
        _add(SEARCHES, calls, task.user_id, now, for_watch=task.is_for_watch)


def _add(
    measure: Measure, amount: int, user_id: int | None, now: datetime, *, for_watch: bool
) -> None:
    today = {"day": clock.quota_day(now), "user_id": user_id}
    amounts = {measure.field: amount, measure.watch_field: amount * for_watch}
    if row := QuotaUse.objects.filter(**today).values_list("pk", flat=True).first():
        QuotaUse.objects.filter(pk=row).update(**{name: F(name) + n for name, n in amounts.items()})
    else:
        QuotaUse.objects.create(**today, **amounts)


def spent_today(now: datetime) -> int:
    use = QuotaUse.objects.filter(day=clock.quota_day(now))
    return int(use.aggregate(units=Sum("units", default=0))["units"])


def is_withheld(refused_until: datetime | None, now: datetime) -> bool:
    """Quota is withheld if YouTube refuses for a whole day on which this site spent nothing."""
    return refused_until == clock.next_reset(now) and not spent_today(now)


def release_time(now: datetime) -> datetime:
    return clock.next_reset(now) - RELEASE_BEFORE_RESET


def allowance(user_id: int, now: datetime, *, for_watch: bool = False) -> float:
    return Spending(now).allowance(user_id, for_watch=for_watch)


def may_search(task: DownloadTask, now: datetime) -> bool:
    return Spending(now, SEARCHES).allowance(task.user_id, for_watch=task.is_for_watch) > 0


class Spending:
    """Today's units or searches, and the reserve. Two queries answer for everyone."""

    def __init__(self, now: datetime, measure: Measure = UNITS) -> None:
        self.now, self.measure = now, measure
        self.daily_quota: int = getattr(settings, measure.setting)
        self.reserve = round(self.daily_quota * RESERVE)
        self.little = round(self.daily_quota * LITTLE)
        self.watch_share: int = self.daily_quota * settings.WATCH_QUOTA_PERCENT // 100
        self.release_time = release_time(now)
        self.is_released = now >= self.release_time

    @cached_property
    def by_person(self) -> dict[int | None, int]:
        """The largest spender comes first. None stands for probes and deleted accounts."""
        return {user_id: spent for user_id, spent, _ in self._today}

    @property
    def by_watches(self) -> int:
        return sum(watched for _, _, watched in self._today)

    @property
    def total(self) -> int:
        return sum(self.by_person.values())

    @property
    def is_shared(self) -> bool:
        return len(self._two_submitters) > 1

    @property
    def is_down_to_reserve(self) -> bool:
        return self._before_reserve <= 0

    @property
    def is_watch_share_spent(self) -> bool:
        return self.by_watches >= self.watch_share

    def allowance(self, user_id: int, *, for_watch: bool = False) -> float:
        """Return how much this person may spend before the rest is kept for others."""
        has_reserve = not (self.is_released or self._two_submitters <= {user_id})
        if for_watch:
            share = self.watch_share - self.by_watches
            return min(share, self._before_reserve) if has_reserve else share
        if not has_reserve:
            return float("inf")
        return max(self._before_reserve, self.daily_quota * LITTLE - self.by_person.get(user_id, 0))

    @property
    def _before_reserve(self) -> float:
        return self.daily_quota * (1 - RESERVE) - self.total

    @cached_property
    def _today(self) -> list[tuple[int | None, int, int]]:
        use = QuotaUse.objects.filter(day=clock.quota_day(self.now)).values_list("user")
        sums = use.annotate(spent=Sum(self.measure.field), watched=Sum(self.measure.watch_field))
        return list(sums.filter(spent__gt=0).order_by("-spent", "user"))

    @cached_property
    def _two_submitters(self) -> set[int]:
        """Two people are enough to tell whether anyone shares the quota."""
        recent = Turn.objects.filter(submitted_at__gt=self.now - SHARING_PERIOD)
        return set(recent.values_list("user", flat=True)[:2])
