"""Muting an author or a text for oneself, by a comment that one can see."""

from downloads import limits
from downloads.comments.selection import Selection
from downloads.models import Mute
from downloads.refusals import Refusal, Refused
from downloads.search.blocks import NOBODY

KINDS = ("author", "text")  # Each is a column of the blocks.


def mute(selection: Selection, comment_pk: int, kind: str) -> None:
    place = Mute.place(selection.viewer_id, selection.conditions)
    if (key := _keys(selection, comment_pk)[kind]) == NOBODY:
        return
    others = Mute.objects.filter(user=selection.viewer_id).exclude(key=key)
    if others.count() >= limits.MUTES_PER_PERSON:
        raise Refused(Refusal.TOO_MANY_MUTES, limit=f"{limits.MUTES_PER_PERSON:,}")
    Mute.objects.get_or_create(key=key, **place)


def unmute(selection: Selection, comment_pk: int) -> None:
    """Take back whatever hides that comment."""
    place = Mute.place(selection.viewer_id, selection.conditions)
    Mute.objects.filter(key__in=_keys(selection, comment_pk).values(), **place).delete()


def unmute_all(user_id: int) -> None:
    Mute.objects.filter(user=user_id).delete()


def _keys(selection: Selection, comment_pk: int) -> dict[str, int]:
    if not (found := selection.context().matches.among({comment_pk})):
        raise Refused(Refusal.COMMENT_GONE)
    return {kind: next(found.column(kind)) for kind in KINDS}
