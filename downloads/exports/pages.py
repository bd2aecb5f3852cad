"""A selection's rows a page at a time, for programs. Each comment and reply is sorted by itself."""

from typing import Any, NamedTuple, Self

from downloads.comments.matches import Key, MatchPager
from downloads.comments.selection import ORDERINGS, Selection
from downloads.exports.rows import Moved, RowMaker


class Cursor(NamedTuple):
    """Where a page begins. As text, it is its numbers with dots between them."""

    last_comment: int = 0  # A `Part`, which leaves out what has arrived since the first page.
    checksum: int = 0
    removed_given: int = 0  # Removed comments come last, and have no key to go by.
    after: Key = ()

    @classmethod
    def parse(cls, text: str) -> Self:
        last_comment, checksum, removed_given, *after = map(int, text.split("."))
        return cls(last_comment, checksum, removed_given, tuple(after))

    def __str__(self) -> str:
        return ".".join(map(str, (*self[:3], *self.after)))


def read(selection: Selection, cursor: Cursor, size: int) -> tuple[list[Any], Cursor | None]:
    """Return the rows, and where the next page begins if there is one."""
    # A retry or a watch's check stores a video again, under other keys.
    # A script may label as it reads, so what a filter by label passes is no sign of that.
    stable = selection.context() if selection.conditions.filters.reads_present_labels else selection
    checksum = 1 + (sum(stable.matches.column("id")) + len(selection.removed)) % 10**9
    if cursor.checksum not in (0, checksum):
        raise Moved
    pager = MatchPager(selection.matches, ORDERINGS[selection.conditions.order])
    keys = pager.keys_after(cursor.after, size + 1)
    shown, start = keys[:size], cursor.removed_given
    end = start + size - len(shown)
    make = RowMaker(selection)
    rows = make.by_keys([key[-1] for key in shown])
    rows += map(make.removed, selection.removed[start:end])
    following = Cursor(selection.last_comment, checksum, end, shown[-1] if shown else cursor.after)
    return rows, following if len(keys) > size or end < len(selection.removed) else None
