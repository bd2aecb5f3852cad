"""Cuts a span of time into the bars of a chart, along the calendar of a time zone."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta, tzinfo
from itertools import count

from django.utils.translation import gettext_lazy as _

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
    """The start of each bar, and the end of the last. Skipped hours get no bar."""
    found = set()
    for edge in _edges_from(first, step, zone):
        found.add(edge)
        if edge > last:
            break
    return sorted(found)


def _edges_from(first: datetime, step: Step, zone: tzinfo) -> Iterator[datetime]:
    for number in count(step.number_of(wall_clock.reading(first, zone))):
        yield wall_clock.first_instant(step.start_of(number), zone)
