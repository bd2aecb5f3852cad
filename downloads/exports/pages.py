"""A selection's rows a page at a time, for programs. Each comment and reply is sorted by itself.

The first page is a scan, since many scripts want no other. The second is another, and keeps the
order of the rest. Later pages read only their own comments and videos, or scan if that is lost.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple, Self

from downloads.comments.changes import Changes, Removed
from downloads.comments.matches import Key, MatchPager, key_of
from downloads.comments.mentions import DOWNLOADS_REMEMBERED, Commenters, Names
from downloads.comments.selection import Selection
from downloads.exports import provenance
from downloads.exports.contents import shortfall_of
from downloads.exports.rows import Moved
from downloads.exports.walks import Entry, Walk
from downloads.models import Comment, DownloadTask
from downloads.models.conditions import Conditions
from downloads.models.excerpt import excerpts_of_videos
from downloads.models.mark import label_key

UNCHANGED, NEW, EDITED, REMOVED = range(4)  # The `change` of an entry.


class Cursor(NamedTuple):
    """Where a page begins. As text, it is its numbers, joined by dots and then by dashes."""

    last_comment: int = 0  # A `Part`, which leaves out what has arrived since the first page.
    checksum: int = 0
    removed_given: int = 0  # Removed comments come last, and have no key to go by.
    after: Key = ()
    walk: int = 0  # These two only spare a scan.
    place: int = 0

    @classmethod
    def parse(cls, text: str) -> Self:
        numbers, *kept = text.split("-")
        last_comment, checksum, removed_given, *after = map(int, numbers.split("."))
        return cls(last_comment, checksum, removed_given, tuple(after), *map(int, kept))

    def __str__(self) -> str:
        numbers = ".".join(map(str, (*self[:3], *self.after)))
        return f"{numbers}-{self.walk}-{self.place}" if self.walk else numbers


class Listed(NamedTuple):
    """All that the pages are to hold."""

    selection: Selection
    pager: MatchPager
    removed: Sequence[Removed] = ()


class Totals(NamedTuple):
    rows: int
    is_partial: bool
    caveats: list[str]


class Page(NamedTuple):
    selection: Selection  # It can show the page's comments, and may know of no others.
    keys: list[int]
    removed: Sequence[Removed]
    totals: Totals
    following: Cursor | None


@dataclass(frozen=True)
class Pages:
    download: DownloadTask
    conditions: Conditions
    walk: Walk
    scan: Callable[[], Listed]

    def read(self, cursor: Cursor, size: int) -> Page:
        return self._kept(cursor, size) or self._scanned(cursor, size)

    def _scanned(self, cursor: Cursor, size: int) -> Page:
        selection, pager, removed = listed = self.scan()
        checksum = _checksum(selection)
        if cursor.checksum not in (0, checksum):
            raise Moved
        keys = pager.keys_after(cursor.after, size + 1)
        shown, start = keys[:size], cursor.removed_given
        end = start + size - len(shown)
        totals = Totals(
            len(pager.matches) + len(removed),
            bool(shortfall_of(self.download, selection.excerpts)),
            [each.value for each in provenance.caveats(selection)],
        )
        page = Page(selection, [key[-1] for key in shown], removed[start:end], totals, None)
        if len(keys) <= size and end >= len(removed):
            return page
        after = shown[-1] if shown else cursor.after
        following = Cursor(selection.last_comment, checksum, end, after)
        if cursor.checksum:
            facts = (tuple(totals), pager.ordering)
            walk = self.walk.keep(facts, _entries(listed, following))
            following = following._replace(walk=walk.number)
        return page._replace(following=following)

    def _kept(self, cursor: Cursor, size: int) -> Page | None:
        """Return None unless the download has, in SQL and now, all that was kept for the page."""
        walk = replace(self.walk, number=cursor.walk)
        if not (kept := walk.read(cursor.place, size)):
            return None
        head, entries = kept
        totals, ordering = head.facts
        selection = self._selection_of(entries, walk)
        if not {e.snapshot_id for e in entries} <= {each.pk for each in selection.snapshots}:
            return None
        keys = [each.key for each in entries if each.change != REMOVED]
        removed = selection.removed_among(entries[len(keys) :])
        last = Comment.objects.filter(pk__in=keys[-1:]).first()
        if len(keys) + len(removed) < len(entries) or (keys and not last):
            return None
        page = Page(selection, keys, removed, Totals(*totals), None)
        if cursor.place + size >= head.size:
            walk.forget(head)
            return page
        following = cursor._replace(
            removed_given=cursor.removed_given + len(removed),
            after=key_of(last, ordering) if last else cursor.after,
            place=cursor.place + size,
        )
        return page._replace(following=following)

    def _selection_of(self, entries: list[Entry], walk: Walk) -> "_OfOnePage":
        videos = list({each.video_id for each in entries})
        excerpts = excerpts_of_videos(self.download, self.conditions.scope, videos)
        new, edited = ({e.key for e in entries if e.change == kind} for kind in (NEW, EDITED))
        return _OfOnePage(
            excerpts, self.conditions, download=self.download, walk=walk, known=Changes(new, edited)
        )


@dataclass(frozen=True, kw_only=True)
class _OfOnePage(Selection):
    """It has the excerpts of a page's videos, and reads nothing that grows with the download."""

    walk: Walk
    known: Changes

    @cached_property
    def changes(self) -> Changes:
        return self.known

    @cached_property
    def names(self) -> Names:
        return Names.read_by(lambda: _commenters(self.walk, self.download, self.conditions))

    def removed_among(self, entries: list[Entry]) -> list[Removed]:
        """The filters have already judged them."""
        snapshots = {each.snapshot_id for each in entries}
        excerpts = [each for each in self.excerpts if each.snapshot_id in snapshots]
        every = Selection(excerpts, self.conditions).unfiltered().changed_after(self._changed_after)
        found = {(each.snapshot_id, label_key(each.comment_id)): each for each in every.removed}
        return list(filter(None, (found.get((each.snapshot_id, each.key)) for each in entries)))


@lru_cache(maxsize=DOWNLOADS_REMEMBERED)
def _commenters(walk: Walk, download: DownloadTask, conditions: Conditions) -> Commenters:
    """A walk's comments were all stored before it was kept, so later commenters do not matter."""
    return Selection.of(download, conditions).commenters()


def _checksum(selection: Selection) -> int:
    """A retry or a watch's check stores a video again, under other keys."""
    # A script may label as it reads, so what a filter by label passes is no sign of that.
    stable = selection.context() if selection.conditions.filters.reads_present_labels else selection
    return 1 + (sum(stable.matches.column("id")) + len(selection.removed)) % 10**9


def _entries(listed: Listed, start: Cursor) -> Iterator[Entry]:
    selection = listed.selection
    videos = {each.pk: each.video_id for each in selection.snapshots}
    changes = selection.changes if selection.conditions.asks_for_changes else Changes()
    for snapshot_id, key in listed.pager.all_after(start.after):
        change = NEW if key in changes.new else EDITED if key in changes.edited else UNCHANGED
        yield Entry(videos[snapshot_id], snapshot_id, change, key)
    # A removed comment has only its id, which is YouTube's data and so is hashed.
    for snapshot_id, comment_id, _parent in listed.removed[start.removed_given :]:
        yield Entry(videos[snapshot_id], snapshot_id, REMOVED, label_key(comment_id))
