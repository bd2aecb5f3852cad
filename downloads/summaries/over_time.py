"""Comments over time, in bars that follow the calendar of a time zone."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from functools import cached_property
from itertools import chain, pairwise, repeat
from typing import Any, Self

from django.utils.translation import gettext_lazy as _

from downloads.comments.matches import Hits, Matches
from downloads.formats.export import N_
from downloads.search import lines
from downloads.summaries.base import Line, Reading, Summary, Table, value_column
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


MONTH = Step(timedelta(days=30), "%Y-%m", months=1)
STEPS = {
    Step(timedelta(minutes=1), "%Y-%m-%d %H:%M"): _("Each bar is a minute."),
    Step(timedelta(minutes=10), "%Y-%m-%d %H:%M"): _("Each bar is ten minutes."),
    Step(timedelta(hours=1), "%Y-%m-%d %H:%M"): _("Each bar is an hour."),
    Step(timedelta(hours=6), "%Y-%m-%d %H:%M"): _("Each bar is six hours."),
    Step(timedelta(days=1), "%Y-%m-%d"): _("Each bar is a day."),
    Step(timedelta(weeks=1), "%Y-%m-%d"): _("Each bar is a week."),
    MONTH: _("Each bar is a month."),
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
class Bars:
    step: Step
    edges: list[datetime]
    zone: tzinfo

    @classmethod
    def over(cls, matches: Matches, zone: tzinfo, step: Step | None = None) -> Self:
        ends = (end(matches.column("published_at")) for end in (min, max))
        first, last = (datetime.fromtimestamp(each, UTC) for each in ends)
        step = step or step_for(last - first)
        return cls(step, edges(first, last, step, zone), zone)

    @cached_property
    def _ends(self) -> list[int]:
        return [int(each.timestamp()) for each in self.edges[1:]]

    def numbers(self, hits: Hits) -> Iterable[int]:
        """Give the number of each match's bar."""
        return map(bisect_right, repeat(self._ends), hits.column("published_at"))

    def lines(self, figures: Callable[[int], tuple[int, dict[str, Any]]]) -> Iterator[Line]:
        for number, (start, end) in enumerate(pairwise(self.edges)):
            label = start.astimezone(self.zone).strftime(self.step.label_format)
            comments, facts = figures(number)
            yield Line(label, comments, {"line": lines.of_period(start, end, self.zone)}, facts)


def count(reading: Reading) -> Table:
    if not (matches := reading.selection.matches):
        return Table([])
    bars = Bars.over(matches, reading.zone)
    counts = Counter(chain.from_iterable(map(bars.numbers, matches.hits)))
    facts = {"step": list(STEPS).index(bars.step)}
    return Table(list(bars.lines(lambda number: (counts[number], facts))))


def caption(line: Line) -> str:
    return str(list(STEPS.values())[line.facts["step"]])


TIME = Summary("time", _("Comments over time"), count, value_column(N_("From"), 18))
