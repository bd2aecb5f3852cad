"""The chart and the top lists. They read every comment, so they have a view of their own."""

import logging
from dataclasses import dataclass
from datetime import tzinfo
from hashlib import sha256

from django.core.cache import cache
from django.db.models import Count, Max, QuerySet

from downloads import selection
from downloads.browse import chart
from downloads.conditions import Filters, Order
from downloads.models import Comment, Snapshot
from downloads.youtube.scope import Scope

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


def of(snapshot: Snapshot, scope: Scope, zone: tzinfo) -> Summary:
    identity = repr((snapshot.pk, snapshot.started_at, scope, snapshot.row_count, str(zone)))
    key = f"comment-summary:{sha256(identity.encode()).hexdigest()}"
    if not (summary := _recall(key)):
        comments = selection.comments(snapshot, scope, Filters())
        summary = Summary(chart.of(comments, zone), _most_liked(comments), _most_active(comments))
        _remember(key, summary)
    return summary


def _most_liked(comments: QuerySet[Comment]) -> list[Comment]:
    # The ids alone come from an index, without a look at any row.
    ordering = selection.THREAD_ORDERINGS[Order.LIKES]
    ids = comments.filter(likes__gt=0).order_by(*ordering).values_list("pk", flat=True)
    return list(Comment.objects.filter(pk__in=list(ids[:MOST_LIKED])).order_by(*ordering))


def _most_active(comments: QuerySet[Comment]) -> list[Author]:
    named = comments.exclude(author_channel_id="", author="")
    authors = named.values("author_channel_id", stand_in=selection.NAME_IF_NO_CHANNEL)
    counted = authors.annotate(count=Count("*"), latest=Max("pk")).order_by("-count", "latest")
    top = list(counted[:MOST_ACTIVE])
    rows = Comment.objects.only("author").in_bulk([each["latest"] for each in top])
    return [
        Author(rows[each["latest"]].author, each["author_channel_id"], each["count"])
        for each in top
    ]


def _recall(key: str) -> Summary | None:
    try:
        summary: Summary | None = cache.get(key)
    except Exception as error:  # Each cache backend has errors of its own.
        logger.warning("The cache could not be read: %s", error)
        return None
    return summary


def _remember(key: str, summary: Summary) -> None:
    try:
        cache.set(key, summary, CACHE_SECONDS)
    except Exception as error:
        logger.warning("The cache could not be written: %s", error)
