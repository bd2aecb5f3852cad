"""A selection's rows a page at a time, for programs. Each comment and reply is sorted by itself."""

from collections import defaultdict
from typing import Any, NamedTuple

from downloads.comments.matches import Key, MatchPager
from downloads.comments.selection import ORDERINGS, Selection
from downloads.exports.rows import FIELDS, ID, RowMaker
from downloads.models import Comment
from project.chunks import in_chunks


class Place(NamedTuple):
    """Where a page begins. Removed comments come last, and have no key to go by."""

    removed_given: int
    after: Key


def read(selection: Selection, place: Place, size: int) -> tuple[list[Any], Place | None]:
    """The rows, and the place of the next page if there is one."""
    pager = MatchPager(selection.matches, ORDERINGS[selection.conditions.order])
    keys = pager.keys_after(place.after, size + 1)
    shown, start = keys[:size], place.removed_given
    end = start + size - len(shown)
    videos, make = (
        {each.snapshot_id: each.video for each in selection.excerpts},
        RowMaker(selection),
    )
    removed = [
        make.removed(videos[each.snapshot_id], each) for each in selection.removed[start:end]
    ]
    has_more = len(keys) > size or end < len(selection.removed)
    following = Place(end, shown[-1] if shown else place.after)
    return _rows(selection, [key[-1] for key in shown]) + removed, following if has_more else None


def _rows(selection: Selection, ids: list[int]) -> list[Any]:
    records, make = defaultdict(list), RowMaker(selection)
    rows: dict[int, Any] = {}
    for some in in_chunks(ids):
        for *record, snapshot_id in Comment.objects.filter(pk__in=some).values_list(
            *FIELDS, "snapshot"
        ):
            records[snapshot_id].append(tuple(record))
    for excerpt in selection.excerpts:
        if found := records.get(excerpt.snapshot_id):
            rows |= dict(
                zip((each[ID] for each in found), make.stored(excerpt, found), strict=True)
            )
    return [rows[each] for each in ids if each in rows]  # Expiry may be deleting them.
