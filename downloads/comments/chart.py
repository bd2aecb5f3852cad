"""Comments over time."""

from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from itertools import pairwise
from math import ceil

from downloads.comments import periods
from downloads.models.conditions import Filters
from project import wall_clock


@dataclass(frozen=True)
class Bar:
    start: datetime  # The first and the last minute, on the person's clock.
    until: datetime
    label: str
    count: int
    percent: int  # Of the tallest, rounded up so that a single comment shows.

    def params(self, within: Filters, zone: tzinfo) -> dict[str, str]:
        """Its period, as far as that lies in the filters' own."""
        start, until = self.start, self.until
        if within.start:
            start = max(start, wall_clock.reading(within.start, zone))
        if within.until:
            until = min(until, wall_clock.reading(within.until, zone))
        ends = {"start": start, "until": until}
        return {name: end.strftime(wall_clock.MINUTE_FORMAT) for name, end in ends.items()}


@dataclass(frozen=True)
class Chart:
    step: periods.Step
    bars: list[Bar]

    @property
    def caption(self) -> str:
        return str(periods.STEPS[self.step])

    @property
    def peak(self) -> Bar:
        return max(self.bars, key=lambda bar: bar.count)


def of(timestamps: Iterable[int], zone: tzinfo) -> Chart | None:
    if not (times := sorted(timestamps)):
        return None
    first, last = (datetime.fromtimestamp(each, UTC) for each in (times[0], times[-1]))
    step = periods.step_for(last - first)
    edges = periods.edges(first, last, step, zone)
    earlier = [bisect_left(times, edge.timestamp()) for edge in edges]
    counts = [end - start for start, end in pairwise(earlier)]
    return Chart(step, _bars(edges, counts, step, zone))


def _bars(edges: list[datetime], counts: list[int], step: periods.Step, zone: tzinfo) -> list[Bar]:
    bars, tallest = [], max(counts)
    for (opens, closes), count in zip(pairwise(edges), counts, strict=True):
        start = wall_clock.reading(opens, zone)
        until = wall_clock.reading(closes - wall_clock.MINUTE, zone)
        label = start.strftime(step.label_format)
        bars.append(Bar(start, until, label, count, ceil(100 * count / tallest)))
    return bars
