"""What the comments of a list of videos will cost, said before any of them is fetched."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from django.conf import settings

from downloads.queue import deadlines
from downloads.queue.estimates import RELEVANCE_THREADS, USUAL_ROWS_PER_UNIT
from downloads.youtube.client import VIDEOS_PER_CALL
from downloads.youtube.scope import Scope


@dataclass(frozen=True)
class Quote:
    units: int
    is_upper_bound: bool  # Its scope leaves out a part of the comments that nothing counts.

    @property
    def days(self) -> float:
        return self.units / int(settings.DAILY_QUOTA)

    @property
    def will_run_out_of_time(self) -> bool:
        return self.days > deadlines.fetch_time().days


def quote(counts: Sequence[int | None], scope: Scope) -> Quote:
    """`counts` has YouTube's count of comments for each video. Asking about one costs a unit."""
    most = scope.newest or (RELEVANCE_THREADS if scope.relevance else math.inf)
    pages = (math.ceil(min(count or 1, most) / USUAL_ROWS_PER_UNIT) for count in counts)
    lookups = math.ceil(len(counts) / VIDEOS_PER_CALL)
    return Quote(sum(pages) + lookups, bool(scope.since) or not scope.replies)
