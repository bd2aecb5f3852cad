"""Comments over time, in bars that follow the calendar of a time zone."""

from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from itertools import pairwise
from math import ceil

from django.utils.translation import gettext_lazy as _

from downloads.models.conditions import Filters
from project import wall_clock

MOST_BARS = 60
ORIGIN = datetime(2001, 1, 1)  # noqa: DTZ001 - on any clock. It began a week, a month and a year.


@dataclass(frozen=True)
class Step:
    """A stretch of the calendar: some months, or else a fixed length on the clock."""

    length: timedelta
    label_format: str
    months: int = 0

    def number_of(self, minute: datetime) -> int:
        if self.months:
            return ((minute.year - ORIGIN.year) * 12 + minute.month - 1) // self.months
        return (minute - ORIGIN) // self.length

    def start_of(self, number: int) -> datetime:
        if self.months:
            years, month = divmod(number * self.months, 12)
            return ORIGIN.replace(year=ORIGIN.year + years, month=month + 1)
        return ORIGIN + number * self.length


STEPS = {
    Step(timedelta(minutes=1), "%Y-%m-%d %H:%M"): _("Each bar is a minute."),
    Step(timedelta(minutes=10), "%Y-%m-%d %H:%M"): _("Each bar is ten minutes."),
    Step(timedelta(hours=1), "%Y-%m-%d %H:%M"): _("Each bar is an hour."),
    Step(timedelta(hours=6), "%Y-%m-%d %H:%M"): _("Each bar is six hours."),
    Step(timedelta(days=1), "%Y-%m-%d"): _("Each bar is a day."),
    Step(timedelta(weeks=1), "%Y-%m-%d"): _("Each bar is a week."),
    Step(timedelta(days=30), "%Y-%m", months=1): _("Each bar is a month."),
    Step(timedelta(days=91), "%Y-%m", months=3): _("Each bar is three months."),
    Step(timedelta(days=365), "%Y", months=12): _("Each bar is a year."),
}


def step_for(span: timedelta) -> Step:
    *finer, coarsest = STEPS
    return next((step for step in finer if span < step.length * MOST_BARS), coarsest)


def edges(first: datetime, last: datetime, step: Step, zone: tzinfo) -> list[datetime]:
    """Return the start of each bar, and the end of the last. Skipped hours get no bar."""
    found: list[datetime] = []
    number = step.number_of(wall_clock.reading(first, zone))
    while not found or found[-1] <= last:
        found.append(wall_clock.first_instant(step.start_of(number), zone))
        number += 1
    return sorted(set(found))


@dataclass(frozen=True)
class Bar:
    start: datetime  # The first and the last minute, on the person's clock.
    until: datetime
    label: str
    count: int
    percent: int  # Of the tallest, rounded up so that a single comment shows.

    def params(self, within: Filters, zone: tzinfo) -> dict[str, str]:
        """Return the bar's period as filters, cut to the period that is already filtered."""
        start, until = self.start, self.until
        if within.start:
            start = max(start, wall_clock.reading(within.start, zone))
        if within.until:
            until = min(until, wall_clock.reading(within.until, zone))
        ends = {"start": start, "until": until}
        return {name: end.strftime(wall_clock.MINUTE_FORMAT) for name, end in ends.items()}


@dataclass(frozen=True)
class Chart:
    step: Step
    bars: list[Bar]

    @property
    def caption(self) -> str:
        return str(STEPS[self.step])

    @property
    def peak(self) -> Bar:
        return max(self.bars, key=lambda bar: bar.count)


def of(timestamps: Iterable[int], zone: tzinfo) -> Chart | None:
    if not (times := sorted(timestamps)):
        return None
    first, last = (datetime.fromtimestamp(each, UTC) for each in (times[0], times[-1]))
    step = step_for(last - first)
    moments = edges(first, last, step, zone)
    earlier = [bisect_left(times, edge.timestamp()) for edge in moments]
    counts = [end - start for start, end in pairwise(earlier)]
    bars, tallest = [], max(counts)
    for (opens, closes), count in zip(pairwise(moments), counts, strict=True):
        start = wall_clock.reading(opens, zone)
        until = wall_clock.reading(closes - wall_clock.MINUTE, zone)
        label = start.strftime(step.label_format)
        bars.append(Bar(start, until, label, count, ceil(100 * count / tallest)))
    return Chart(step, bars)
