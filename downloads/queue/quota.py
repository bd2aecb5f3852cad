"""Counts the units spent, and shares the day's last ones.

The count never pauses fetching for everyone: only the API knows when quota has really ended.
"""

from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import F, Q, Sum

from downloads import clock
from downloads.models import QuotaUse, Turn

RESERVE = 1 / 5
LITTLE = 1 / 10  # Whoever has spent less of the day's quota may draw on the reserve.
SHARING_PERIOD = timedelta(days=7)
RELEASE_BEFORE_RESET = timedelta(hours=1)


def record_units(user_id: int | None, units: int, now: datetime) -> None:
    """The caller holds the queue's lock."""
    if not units:
        return
    today = {"day": clock.quota_day(now), "user_id": user_id}
    if row := QuotaUse.objects.filter(**today).values_list("pk", flat=True).first():
        QuotaUse.objects.filter(pk=row).update(units=F("units") + units)
    else:
        QuotaUse.objects.create(**today, units=units)


def spent_today(now: datetime) -> int:
    use = QuotaUse.objects.filter(day=clock.quota_day(now))
    return int(use.aggregate(units=Sum("units", default=0))["units"])


def is_withheld(refused_until: datetime | None, now: datetime) -> bool:
    """Whether YouTube refuses for a whole day although this site has spent nothing."""
    return refused_until == clock.next_reset(now) and not spent_today(now)


def release_time(now: datetime) -> datetime:
    return clock.next_reset(now) - RELEASE_BEFORE_RESET


def allowance(user_id: int, now: datetime) -> float:
    """The units this person may still spend before the rest is kept for others."""
    people = Turn.objects.filter(submitted_at__gt=now - SHARING_PERIOD)
    if now >= release_time(now) or not people.exclude(user_id=user_id).exists():
        return float("inf")
    spent = QuotaUse.objects.filter(day=clock.quota_day(now)).aggregate(
        everyone=Sum("units", default=0), own=Sum("units", filter=Q(user_id=user_id), default=0)
    )
    before_reserve = settings.DAILY_QUOTA * (1 - RESERVE) - spent["everyone"]
    return float(max(before_reserve, settings.DAILY_QUOTA * LITTLE - spent["own"]))
