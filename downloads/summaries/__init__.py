"""Tables that are counted from a selection. A new one is a module here, and an entry below."""

from collections.abc import Iterable

from downloads.comments.selection import Selection
from downloads.refusals import Refusal, Refused
from downloads.summaries.authors import AUTHORS, LOOKALIKES
from downloads.summaries.base import Reading, Summary, Table
from downloads.summaries.comparing import MONTHS, VIDEOS
from downloads.summaries.labels import LABELS
from downloads.summaries.liked import LIKED, QUESTIONS
from downloads.summaries.links import LINKS
from downloads.summaries.moments import MOMENTS, TIMELINE
from downloads.summaries.over_time import TIME
from downloads.summaries.periods import PERIODS
from downloads.summaries.repeats import REPEATS
from downloads.summaries.signs import EMOJIS, HASHTAGS
from downloads.summaries.words import RISING, UNUSUAL, WORDS
from project import derived_data

__all__ = ["ALL", "COMPARISONS", "LABELS", "OVERVIEW", "REPORT", "Reading", "Summary", "Table"]

OVERVIEW = (
    *(TIME, UNUSUAL, WORDS, EMOJIS, HASHTAGS, REPEATS, LOOKALIKES),
    *(MOMENTS, TIMELINE, LINKS, LIKED, AUTHORS),
)
COMPARISONS = (VIDEOS, MONTHS, LABELS)
REPORT = (PERIODS, VIDEOS, QUESTIONS, RISING, REPEATS, MOMENTS)
ALL = {each.name: each for each in (*OVERVIEW, *COMPARISONS, *REPORT)}


def may_pool(selection: Selection) -> bool:
    return len(selection.channels) <= 1 or derived_data.is_allowed()


def allowed(wanted: Iterable[Summary], selection: Selection) -> list[Summary]:
    pools = may_pool(selection)
    return [
        each
        for each in wanted
        if (pools or not each.is_pooled) and not each.refusal(selection.conditions)
    ]


def require_allowed(summary: Summary, selection: Selection) -> None:
    if not allowed([summary], selection):
        raise Refused(summary.refusal(selection.conditions) or Refusal.NOT_POOLED)
