"""The chart and the top lists. They read every comment, so they have a view of their own."""

import heapq
import logging
from collections import Counter
from dataclasses import dataclass
from datetime import tzinfo
from hashlib import sha256

from django.core.cache import cache

from downloads.comments import chart
from downloads.comments.matches import Matches, MatchPager
from downloads.comments.selection import ORDERINGS, Selection
from downloads.models import Comment
from downloads.models.conditions import Order
from downloads.search.blocks import NOBODY

logger = logging.getLogger(__name__)

CACHE_SECONDS = 300
MOST_LIKED = 5
MOST_ACTIVE = 10


@dataclass(frozen=True)
class Author:
    name: str
    channel_id: str
    count: int

    @property
    def as_filter(self) -> str:
        return author_filter(self.channel_id, self.name)


def author_filter(channel_id: str, name: str) -> str:
    """Return a value for the author filter that finds this author and no other."""
    return channel_id or f'"{name}"'


@dataclass(frozen=True)
class Summary:
    chart: chart.Chart | None
    most_liked: list[Comment]
    most_active: list[Author]


@dataclass(frozen=True)
class CachedSummary:
    """Only ids and counts are cached. Text would stay in the cache after its comment expired."""

    chart: chart.Chart | None
    most_liked: list[int]
    most_active: dict[int, int]  # From an author's latest comment to how many they wrote.


def of(selection: Selection, zone: tzinfo) -> Summary:
    starts = [(each.pk, each.started_at) for each in selection.snapshots]
    extent = [each.last_comment for each in selection.excerpts]
    conditions = selection.conditions
    whole = [(each.snapshot_id, each.last_comment) for each in selection.whole or ()]
    judged_in = (whole, conditions.fixed_filters) if conditions.is_indivisible else None
    identity = repr(
        (starts, extent, conditions.scope, conditions.all_filters, judged_in, str(zone))
    )
    key = f"comment-outline:{sha256(identity.encode()).hexdigest()}"
    if not (cached := _recall(key)):
        found = selection.matches
        cached = CachedSummary(
            chart.of(found.column("published_at"), zone), _most_liked(found), _most_active(found)
        )
        _remember(key, cached)
    return _filled_in(cached, selection)


def _filled_in(cached: CachedSummary, selection: Selection) -> Summary:
    stored = Comment.objects.in_bulk([*cached.most_liked, *cached.most_active])
    rows = selection.shown(stored.values())
    authors = [
        Author(rows[pk].author, rows[pk].author_channel_id, count)
        for pk, count in cached.most_active.items()
        if pk in rows  # Expiry may be deleting them.
    ]
    liked = [rows[pk] for pk in cached.most_liked if pk in rows and rows[pk].likes]
    return Summary(cached.chart, liked, authors)


def _most_liked(found: Matches) -> list[int]:
    keys = MatchPager(found, ORDERINGS[Order.LIKES]).keys_after(None, MOST_LIKED)
    return [each[-1] for each in keys]


def _most_active(found: Matches) -> dict[int, int]:
    counts = Counter(found.column("author"))
    del counts[NOBODY]
    latest = dict(zip(found.column("author"), found.column("id"), strict=True))
    ranks = ((-count, latest[author]) for author, count in counts.items())
    return {pk: -count for count, pk in heapq.nsmallest(MOST_ACTIVE, ranks)}


def _recall(key: str) -> CachedSummary | None:
    try:
        cached: CachedSummary | None = cache.get(key)
    except Exception as error:  # Each cache backend has errors of its own.
        logger.warning("The cache could not be read: %s", error)
        return None
    return cached


def _remember(key: str, cached: CachedSummary) -> None:
    try:
        cache.set(key, cached, CACHE_SECONDS)
    except Exception as error:
        logger.warning("The cache could not be written: %s", error)
