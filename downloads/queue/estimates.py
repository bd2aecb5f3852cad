"""Progress and likely cost, from YouTube's own comment count. That count is an estimate too."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from django.conf import settings

from downloads.models import Snapshot

# Real videos have come to between 32 and 97 comments a unit.
USUAL_ROWS_PER_UNIT = 60
CARRYING_ROWS_PER_UNIT = 150  # A refresh asks for few replies.
UNITS_TO_TRUST_OWN_RATE = 20
RELEVANCE_THREADS = 2000
# Of a snapshot, by `estimate`. A batch's page estimates thousands.
FIELDS_READ = (
    *("relevance", "newest", "since", "replies", "carries"),
    *("finished_at", "youtube_count", "thread_count", "row_count", "units"),
)


@dataclass(frozen=True)
class Estimate:
    rows: int
    rows_left: int | None  # None where that cannot be known.
    units_left: int

    @property
    def expected_rows(self) -> int | None:
        return None if self.rows_left is None else self.rows + self.rows_left

    @property
    def percent(self) -> int | None:
        return self.rows * 100 // self.expected_rows if self.expected_rows else None

    @property
    def days_left(self) -> int:
        """Count in whole days of quota."""
        return math.ceil(self.units_left / int(settings.DAILY_QUOTA))


def estimate(snapshot: Snapshot) -> Estimate:
    rows = snapshot.row_count
    if snapshot.finished_at:
        return Estimate(rows, 0, 0)
    if (expected := _expected_rows(snapshot)) is None:
        return Estimate(rows, None, 1)
    left = max(expected - rows, 1)
    trusted = rows and snapshot.units >= UNITS_TO_TRUST_OWN_RATE
    usual = CARRYING_ROWS_PER_UNIT if snapshot.carries else USUAL_ROWS_PER_UNIT
    rate = rows / snapshot.units if trusted else usual
    return Estimate(rows, left, math.ceil(left / rate))


def total(estimates: Iterable[Estimate]) -> Estimate:
    """A video without a count leaves the total known, as long as others have rows to come."""
    parts = list(estimates)
    left = sum(each.rows_left or 0 for each in parts)
    is_known = left or all(each.rows_left is not None for each in parts)
    return Estimate(
        sum(each.rows for each in parts),
        left if is_known else None,
        sum(each.units_left for each in parts),
    )


def _expected_rows(snapshot: Snapshot) -> int | None:
    """YouTube counts the whole video. That tells nothing of a period, or of the threads alone."""
    threads = snapshot.newest or (RELEVANCE_THREADS if snapshot.relevance else None)
    if snapshot.youtube_count is None or snapshot.since:
        return None
    if not threads:
        return snapshot.youtube_count if snapshot.replies else None
    rows_per_thread = snapshot.row_count / snapshot.thread_count if snapshot.thread_count else 1
    return min(snapshot.youtube_count, round(threads * rows_per_thread))
