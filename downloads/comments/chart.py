"""Comments over time. The database gets plain instants, so it needs no time zone tables."""

from dataclasses import dataclass
from datetime import datetime, tzinfo
from itertools import pairwise
from math import ceil
from urllib.parse import urlencode

from django.db.models import Case, Count, Expression, Max, Min, QuerySet, Value, When

from downloads.comments import periods, wall_clock
from downloads.comments.forms import MINUTE_FORMAT
from downloads.models import Comment


@dataclass(frozen=True)
class Bar:
    start: datetime  # The first and the last minute, on the person's clock.
    until: datetime
    label: str
    count: int
    percent: int  # Of the tallest, rounded up so that a single comment shows.

    @property
    def query_string(self) -> str:
        ends = {"start": self.start, "until": self.until}
        return urlencode({name: end.strftime(MINUTE_FORMAT) for name, end in ends.items()})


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


def of(comments: QuerySet[Comment], zone: tzinfo) -> Chart | None:
    span = comments.aggregate(first=Min("published_at"), last=Max("published_at"))
    if not span["first"]:
        return None
    step = periods.step_for(span["last"] - span["first"])
    edges = periods.edges(span["first"], span["last"], step, zone)
    counts = _counts(comments, edges)
    return Chart(step, _bars(edges, counts, step, zone)) if any(counts) else None


def _bars(edges: list[datetime], counts: list[int], step: periods.Step, zone: tzinfo) -> list[Bar]:
    bars, tallest = [], max(counts)
    for (opens, closes), count in zip(pairwise(edges), counts, strict=True):
        start = wall_clock.reading(opens, zone)
        until = wall_clock.reading(closes - wall_clock.MINUTE, zone)
        label = start.strftime(step.label_format)
        bars.append(Bar(start, until, label, count, ceil(100 * count / tallest)))
    return bars


def _counts(comments: QuerySet[Comment], edges: list[datetime]) -> list[int]:
    # A fetch that is going on may have stored more since the edges were chosen.
    within = comments.filter(published_at__gte=edges[0], published_at__lt=edges[-1])
    numbered = within.annotate(bar=_bar_number(edges, 0, len(edges) - 1))
    counts = dict(numbered.values_list("bar").annotate(count=Count("*")))
    return [counts.get(number, 0) for number in range(len(edges) - 1)]


def _bar_number(edges: list[datetime], low: int, high: int) -> Expression:
    """A binary search in SQL: six comparisons a row, not sixty."""
    if high - low == 1:
        return Value(low)
    middle = (low + high) // 2
    earlier = When(published_at__lt=edges[middle], then=_bar_number(edges, low, middle))
    return Case(earlier, default=_bar_number(edges, middle, high))
