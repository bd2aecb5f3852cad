"""The period that the filters name, against the one before it."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from django.utils.translation import gettext_lazy as _

from downloads.comments.selection import Selection
from downloads.formats.export import N_
from downloads.models.conditions import Conditions, Filters
from downloads.refusals import Refusal, Refused
from downloads.search import lines
from downloads.summaries.base import Line, Reading, Summary, Table, value_column
from project import wall_clock

USUAL_LENGTH = timedelta(weeks=1)


def refusal(conditions: Conditions) -> Refusal | None:
    filters = conditions.filters
    return None if filters.start and filters.until else Refusal.NEEDS_A_PERIOD


def completed(selection: Selection, zone: ZoneInfo) -> Selection:
    """By default the period ends on the newest comment's day, and is a week long."""
    filters = selection.conditions.filters
    start, until = filters.start, filters.until
    if filters.sample and not (start and until):  # Another period would draw another sample.
        raise Refused(Refusal.NEEDS_A_PERIOD)
    if not until:
        newest = max(selection.matches.column("published_at"), default=None)
        last = datetime.fromtimestamp(newest, UTC) if newest else start or datetime.now(UTC)
        until = wall_clock.last_instant(
            wall_clock.reading(last, zone).replace(hour=23, minute=59), zone
        )
    if not start:
        end = wall_clock.reading(until, zone) + wall_clock.MINUTE
        start = wall_clock.first_instant(end - USUAL_LENGTH, zone)
    return selection.with_filters(replace(filters, start=start, until=until))


def before(selection: Selection, zone: ZoneInfo) -> Selection | None:
    """Select as long a period just before. Return None unless both were wholly looked at."""
    filters = selection.conditions.filters
    first, last = _minutes(filters, zone)
    start = wall_clock.first_instant(first - (last + wall_clock.MINUTE - first), zone)
    if not _reaches(selection.conditions, start, wall_clock.first_instant(last, zone)):
        return None
    until = wall_clock.last_instant(first - wall_clock.MINUTE, zone)
    return selection.with_filters(replace(filters, start=start, until=until))


def _reaches(conditions: Conditions, start: datetime, until: datetime) -> bool:
    """Tell whether nothing but the filters' own period keeps out comments of that time."""
    limits = [(conditions.since, None), *((e.start, e.until) for e in conditions.fixed_filters)]
    for filters in conditions.all_filters:
        limits += [each.value for each in lines.parse(filters.line) if each.by == lines.By.TIME]
    is_within = all(
        (first or start) <= start and until <= (last or until) for first, last in limits
    )
    is_thinned = conditions.newest or conditions.asks_for_changes or conditions.filters.sample
    return is_within and not is_thinned


def without_period(selection: Selection) -> Selection:
    return selection.with_filters(replace(selection.conditions.filters, start=None, until=None))


def as_typed(filters: Filters, zone: ZoneInfo) -> dict[str, str]:
    ends = (each.strftime(wall_clock.MINUTE_FORMAT) for each in _minutes(filters, zone))
    return dict(zip(("start", "until"), ends, strict=True))


def _minutes(filters: Filters, zone: ZoneInfo) -> tuple[datetime, datetime]:
    assert filters.start
    assert filters.until
    return wall_clock.reading(filters.start, zone), wall_clock.reading(filters.until, zone)


def _count(reading: Reading) -> Table:
    found = []
    for each in filter(None, [reading.selection, before(reading.selection, reading.zone)]):
        ends = as_typed(each.conditions.filters, reading.zone)
        found.append(Line(" – ".join(ends.values()).replace("T", " "), len(each.matches), ends))
    return Table(found)


PERIODS = Summary(
    "periods",
    _("Against the period before"),
    _count,
    value_column(N_("Period"), 36),
    refusal=refusal,
)
