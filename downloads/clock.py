"""The time now, the days of YouTube's quota, and how a time is spelled."""

from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from django.db import connection
from django.utils import timezone

QUOTA_ZONE = ZoneInfo("America/Los_Angeles")


def now() -> datetime:
    """Hosts' clocks differ, so the time is the database's."""
    if connection.vendor == "sqlite":
        return timezone.now()
    with connection.cursor() as cursor:
        cursor.execute("SELECT UTC_TIMESTAMP(6)")
        moment: datetime = cursor.fetchone()[0]
    return moment.replace(tzinfo=UTC)


def quota_day(moment: datetime) -> date:
    return moment.astimezone(QUOTA_ZONE).date()


def last_reset(moment: datetime) -> datetime:
    return _midnight(quota_day(moment))


def next_reset(moment: datetime) -> datetime:
    return _midnight(quota_day(moment) + timedelta(days=1))


def _midnight(day: date) -> datetime:
    return datetime.combine(day, time.min, QUOTA_ZONE).astimezone(UTC)


def spell_zone(typed: str) -> str:
    """Windows and macOS find a zone in any letter case, but what is stored must open on Linux."""
    return _zone_names().get(typed.lower(), typed)


@cache
def _zone_names() -> dict[str, str]:
    """The names are cached, since listing them walks the system's folder of zones."""
    return {name.lower(): name for name in available_timezones()}


def with_zone(moment: datetime, zone: tzinfo | None = None) -> str:
    """Spell a time alike in every language, in the current zone unless one is given."""
    local = timezone.localtime(moment, zone)
    return f"{local:%Y-%m-%d %H:%M} {local.tzinfo}"
