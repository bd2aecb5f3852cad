"""The chart and the top lists. They read every comment, so they have a view of their own."""

import logging
from dataclasses import dataclass
from datetime import tzinfo
from hashlib import sha256

from django.core.cache import cache
from django.db.models import Count, Max, QuerySet

from downloads.comments import chart
from downloads.comments.selection import NAME_IF_NO_CHANNEL, ORDERINGS, Selection
from downloads.models import Comment
from downloads.models.conditions import Order
from project.database import write_ahead_log

logger = logging.getLogger(__name__)

CACHE_SECONDS = 300
MOST_LIKED = 5
MOST_ACTIVE = 10


@dataclass(frozen=True)
class Author:
    name: str
    channel_id: str
    count: int


@dataclass(frozen=True)
class Summary:
    chart: chart.Chart | None
    most_liked: list[Comment]
    most_active: list[Author]


@dataclass(frozen=True)
class Outline:
    """What is cached: ids and counts. Text would stay in the cache after its comment expired."""

    chart: chart.Chart | None
    most_liked: list[int]
    most_active: dict[int, int]  # From an author's latest comment to how many they wrote.


def of(selection: Selection, zone: tzinfo) -> Summary:
    starts = [(each.pk, each.started_at) for each in selection.snapshots]
    extent = [each.last_comment for each in selection.excerpts]
    conditions = selection.conditions
    identity = repr((starts, extent, conditions.scope, conditions.all_filters, str(zone)))
    key = f"comment-outline:{sha256(identity.encode()).hexdigest()}"
    if not (outline := _recall(key)):
        write_ahead_log.before_reading(selection.stored_rows)
        comments = selection.comments()
        outline = Outline(chart.of(comments, zone), _most_liked(comments), _most_active(comments))
        _remember(key, outline)
    return _filled_in(outline)


def _filled_in(outline: Outline) -> Summary:
    rows = Comment.objects.in_bulk([*outline.most_liked, *outline.most_active])
    authors = [
        Author(rows[pk].author, rows[pk].author_channel_id, count)
        for pk, count in outline.most_active.items()
        if pk in rows  # Expiry may be deleting them.
    ]
    return Summary(outline.chart, [rows[pk] for pk in outline.most_liked if pk in rows], authors)


def _most_liked(comments: QuerySet[Comment]) -> list[int]:
    # The ids come from an index, without a look at any row.
    liked = comments.filter(likes__gt=0).order_by(*ORDERINGS[Order.LIKES])
    return list(liked.values_list("pk", flat=True)[:MOST_LIKED])


def _most_active(comments: QuerySet[Comment]) -> dict[int, int]:
    named = comments.exclude(author_channel_id="", author="")
    authors = named.values("author_channel_id", stand_in=NAME_IF_NO_CHANNEL)
    counted = authors.annotate(count=Count("*"), latest=Max("pk")).order_by("-count", "latest")
    return {each["latest"]: each["count"] for each in counted[:MOST_ACTIVE]}


def _recall(key: str) -> Outline | None:
    try:
        outline: Outline | None = cache.get(key)
    except Exception as error:  # Each cache backend has errors of its own.
        logger.warning("The cache could not be read: %s", error)
        return None
    return outline


def _remember(key: str, outline: Outline) -> None:
    try:
        cache.set(key, outline, CACHE_SECONDS)
    except Exception as error:
        logger.warning("The cache could not be written: %s", error)
