"""From a minute on a zone's clocks to instants. Clocks skip some minutes and show others twice."""

from datetime import UTC, datetime, timedelta, tzinfo

from django.utils import timezone

MINUTE = timedelta(minutes=1)
MINUTE_FORMAT = "%Y-%m-%dT%H:%M"


def parse(text: str) -> datetime:
    return datetime.strptime(text.strip().replace(" ", "T"), MINUTE_FORMAT)  # noqa: DTZ007


def first_instant(minute: datetime, zone: tzinfo) -> datetime:
    """Return when the clocks first reach this minute, or jump past it."""
    while not _exists(minute, zone):
        minute += MINUTE
    return minute.replace(tzinfo=zone, fold=0).astimezone(UTC)


def last_instant(minute: datetime, zone: tzinfo) -> datetime:
    """Return the last moment before the clocks leave this minute behind for good."""
    while not _exists(minute, zone):
        minute -= MINUTE
    return minute.replace(second=59, microsecond=999_999, tzinfo=zone, fold=1).astimezone(UTC)


def reading(moment: datetime, zone: tzinfo) -> datetime:
    """Return the minute that the zone's clocks show at that moment."""
    return moment.astimezone(zone).replace(second=0, microsecond=0, tzinfo=None)


def _exists(minute: datetime, zone: tzinfo) -> bool:
    return reading(minute.replace(tzinfo=zone).astimezone(UTC), zone) == minute


def zone_name() -> str:
    """Django's `get_current_timezone_name` calls Etc/GMT-8 "+08", which names no zone."""
    return str(timezone.get_current_timezone())
