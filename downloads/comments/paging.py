"""Pages that are named by a comment's id: `after` it, or `before` it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self

from django.db.models import QuerySet
from django.http import QueryDict

from downloads import keyset
from downloads.models import Comment, Snapshot

Reader = Callable[[QuerySet[Comment], Sequence[str], Sequence[object] | None, int], list[Any]]


@dataclass(frozen=True)
class Place:
    """Without an anchor, it is the first page."""

    anchor: Comment | None = None
    backwards: bool = False

    @classmethod
    def of(cls, snapshot: Snapshot, params: QueryDict) -> Self:
        comment_id = params.get("after") or params.get("before")
        anchor = snapshot.comments.filter(comment_id=comment_id).first() if comment_id else None
        return cls(anchor, backwards=bool(anchor and not params.get("after")))

    def key(self, ordering: Sequence[str]) -> list[object] | None:
        if not self.anchor:
            return None
        return [getattr(self.anchor, field.removeprefix("-")) for field in ordering]


@dataclass(frozen=True)
class Page:
    comments: list[Comment]
    has_previous: bool
    has_next: bool

    @property
    def before(self) -> str:
        return self.comments[0].comment_id if self.has_previous and self.comments else ""

    @property
    def after(self) -> str:
        return self.comments[-1].comment_id if self.has_next and self.comments else ""


def read(
    rows: QuerySet[Comment],
    ordering: Sequence[str],
    place: Place,
    size: int,
    reader: Reader = keyset.after,
) -> Page:
    direction = keyset.reverse(ordering) if place.backwards else ordering
    found = reader(rows, direction, place.key(ordering), size + 1)
    comments, has_more = found[:size], len(found) > size
    if not place.backwards:
        return Page(comments, has_previous=bool(place.anchor), has_next=has_more)
    if has_more:
        return Page(comments[::-1], has_previous=True, has_next=True)
    return read(rows, ordering, Place(), size, reader)  # A full first page, not what is left of it.
