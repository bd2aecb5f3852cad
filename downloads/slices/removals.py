"""Tells which comments of the earlier copy are gone. A page may only have left them out."""

from collections.abc import Callable
from datetime import datetime
from typing import NamedTuple

from django.db.models import Exists, OuterRef

from downloads.models import ChangeSet, Snapshot
from downloads.models.conditions import Change
from downloads.youtube.client import IDS_PER_CALL
from project.chunks import in_chunks

MOST_LOOK_UPS = 20  # Units for one video.
IDS_PER_LOOK_UP = IDS_PER_CALL - 1  # The last place is for a comment that is known to exist.

Ids = tuple[str, str]  # A comment's, and its parent's.
# Those of some ids that YouTube still has, or None if it would not say.
LookUp = Callable[[list[str]], set[str] | None]


class Removals(NamedTuple):
    removed: list[Ids] | None = None  # None if that cannot be told.
    were_left_out: bool = False  # YouTube still has some that the new copy lacks.


def find(snapshot: Snapshot, look_up: LookUp) -> Removals:
    """Call it once all of the snapshot's pages are stored."""
    if snapshot.gap or (missing := _missing(snapshot)) is None:
        return Removals()
    threads = {id_ for id_, parent in missing if not parent}
    doubtful = [id_ for id_, parent in missing if parent not in threads]  # Replies go with theirs.
    if doubtful:
        known = _known_to_be_gone(snapshot)
        doubtful = [each for each in doubtful if each not in known]
    if not doubtful:
        return Removals(missing)
    # An answer that lacks a comment which was just read cannot be believed.
    existing = list(snapshot.all_comments.values_list("comment_id", flat=True)[:1])
    most = MOST_LOOK_UPS * IDS_PER_LOOK_UP
    for some in in_chunks(doubtful[:most], IDS_PER_LOOK_UP):
        found = look_up([*some, *existing])
        if found and not found.isdisjoint(some):
            return Removals(were_left_out=True)
        if found != set(existing):
            return Removals()
    return Removals(missing if len(doubtful) <= most else None)


def _known_to_be_gone(snapshot: Snapshot) -> set[str]:
    """Return the ids that anyone's fetch has found removed since the earlier copy began."""
    found = ChangeSet.objects.filter(snapshot__video=snapshot.video_id, kind=Change.REMOVED)
    lately = found.noticed_after(snapshot.compared_with)
    return {id_ for members in lately.values_list("members", flat=True) for id_, _ in members}


def _missing(snapshot: Snapshot) -> list[Ids] | None:
    """Return the earlier copy's comments that the snapshot lacks, although they are in scope."""
    if not (previous := snapshot.previous):
        return None
    is_stored = Exists(
        snapshot.comments_apart_from(previous).filter(comment_id=OuterRef("comment_id"))
    )
    rows = previous.comments_apart_from(snapshot).filter(~is_stored)
    rows = rows if snapshot.replies else rows.filter(parent_id="")
    gone: list[tuple[int, str, str, datetime]] = sorted(
        rows.values_list("pk", "comment_id", "parent_id", "published_at")
    )
    is_in_scope = snapshot.period()
    outside = {id_ for _, id_, parent, time in gone if not (parent or is_in_scope(time))}
    missing = [(id_, parent) for _, id_, parent, _ in gone if (parent or id_) not in outside]
    return missing if previous.is_still_stored() else None
