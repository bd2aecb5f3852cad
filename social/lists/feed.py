"""The likes and shares of the people whom a viewer follows, newest first."""

from dataclasses import dataclass
from typing import Any

from django.contrib.auth.models import User
from django.db import connection
from django.db.models import Max, OuterRef, QuerySet, Subquery

from downloads.models import DownloadTask
from project.paging import PAGE_SIZE, TOP, Page, merged, places
from social.lists import exports, people, videos
from social.models import Follow, Like, Share

WANTED = PAGE_SIZE + 1  # One more shows whether there is a next page.

ONE_PERSONS_LIKES = f"""
    SELECT id FROM (
        SELECT id FROM {Like._meta.db_table}
        WHERE user_id = %s AND id < %s ORDER BY id DESC LIMIT {WANTED}
    ) newest"""


@dataclass(frozen=True)
class Liked:
    like: Like
    video: videos.VideoCard


@dataclass(frozen=True)
class Shared:
    export: DownloadTask


def page(viewer: User, before: str) -> Page[Liked | Shared]:
    key = places(before, 2)
    like, share = key or (TOP, TOP)
    found = merged([_likes(viewer, like), _shares(viewer, share)], "created_at", is_first=not key)
    return found.showing(_events(viewer, found.items))


def _events(viewer: User, rows: list[Like | Share]) -> list[Liked | Shared]:
    cards = videos.cards(viewer, [row.video_id for row in rows if isinstance(row, Like)])
    return [
        Liked(row, cards[row.video_id]) if isinstance(row, Like) else Shared(row.task)
        for row in rows
    ]


def _shares(viewer: User, before: int) -> list[Share]:
    followed = people.following(viewer).values("target")
    shares = exports.shares(viewer, user__in=followed).filter(pk__lt=before)
    return list(shares.order_by("-pk")[:WANTED])


def _likes(viewer: User, before: int) -> list[Like]:
    """A plain join would sort all that these people ever liked, or scan everyone else's likes."""
    ids = _newest_likes_of(_latest_likers(viewer, before), before)
    return list(Like.objects.filter(pk__in=ids).select_related("user").order_by("-pk"))


def _latest_likers(viewer: User, before: int) -> list[int]:
    """A page cannot hold likes by more people than it has rows."""
    latest = _latest_like_of_each(people.following(viewer), Like.objects.filter(pk__lt=before))
    return [user_id for user_id, like_id in latest.order_by("-latest")[:WANTED] if like_id]


def _latest_like_of_each(follows: QuerySet[Follow], likes: QuerySet[Like]) -> QuerySet[Any, Any]:
    """Each database skips through the index in one of these forms, and scans it in the other."""
    if connection.vendor == "mysql":
        followed = list(follows.values_list("target", flat=True))
        return likes.filter(user__in=followed).values_list("user").annotate(latest=Max("pk"))
    newest = likes.filter(user=OuterRef("target")).order_by("-pk").values("pk")[:1]
    return follows.annotate(latest=Subquery(newest)).values_list("target", "latest")


def _newest_likes_of(user_ids: list[int], before: int) -> list[int]:
    """One short index range a person. On SQLite, the ORM cannot limit the parts of a union."""
    if not user_ids:
        return []
    ranges = " UNION ALL ".join([ONE_PERSONS_LIKES] * len(user_ids))
    values = [value for user_id in user_ids for value in (user_id, before)]
    with connection.cursor() as cursor:
        cursor.execute(f"{ranges} ORDER BY id DESC LIMIT {WANTED}", values)
        return [pk for (pk,) in cursor.fetchall()]
