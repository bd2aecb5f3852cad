"""Keeps those threads of a page that differ from a stored copy, and tells when to stop reading."""

from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import cached_property
from math import inf
from typing import NamedTuple

from downloads import clock
from downloads.models import Comment, Snapshot
from downloads.slices import carrying
from downloads.youtube.paging import Cursor, FetchedPage, ScopeFilter, StoredIds
from downloads.youtube.records import Thread, is_far_short


class Reading(NamedTuple):
    """How far a layer has been read. Its cursor stores this."""

    # What the changes found have added to YouTube's count, or taken from it.
    explained: int = 0
    threads_met: int = 0  # These two count the base's comments that were read again, or are gone.
    replies_met: int = 0
    threads_missing: int = 0
    edge: float | None = None  # The time of the last thread read.
    # The times of threads that were read although they are not newer than that, as a pinned one.
    beyond_edge: Mapping[str, float] = {}


class NewsFilter(ScopeFilter):
    """Threads come newest first, so a stored one that the pages have passed by is missing."""

    def __init__(self, layer: Snapshot, cursor: Cursor, stored: StoredIds) -> None:
        super().__init__(layer.scope, cursor, stored)
        assert layer.base
        self.layer, self.base = layer, layer.base
        self.reading = Reading(**cursor.reading)

    @property
    def may_end_early(self) -> bool:
        return True

    def apply(self, page: FetchedPage) -> FetchedPage:
        wanted = super().apply(page)
        stored = carrying.stored_threads(self.base, [each.comment.id for each in page.threads])
        missing = self._read(page, stored, reaches_end=self._reaches_end(wanted))
        changed = [e for e in wanted.threads if self._differs(e, stored.get(e.comment.id))]
        self._replaced.update(missing)
        is_done = not wanted.last and self._is_explained(page, stored)
        cursor = replace(
            wanted.cursor,
            reading=self.reading._asdict(),
            reached_cutoff=wanted.cursor.reached_cutoff or is_done,
        )
        return FetchedPage(changed, cursor, wanted.last or is_done, wanted.gap, tuple(missing))

    def _reaches_end(self, page: FetchedPage) -> bool:
        """Pages that end far below the count say nothing of the threads after them."""
        is_cut = page.gap or is_far_short(self.layer.youtube_count, page.cursor.listed)
        return page.last and not (page.cursor.reached_cutoff or is_cut)

    def _read(
        self, page: FetchedPage, stored: dict[str, Thread], *, reaches_end: bool
    ) -> dict[str, Thread]:
        """Add the page to the reading, and return the stored threads that it has passed by."""
        before = self.reading
        start = inf if before.edge is None else before.edge
        # The very first thread may be a pinned one of any age.
        in_order = page.threads[1:] if page.cursor.page == 1 else page.threads
        edge = min([start, *map(_time, in_order[-1:])])
        read = {**before.beyond_edge, **{each.comment.id: _time(each) for each in page.threads}}
        missing = self._stored_between(-inf if reaches_end else edge, start, but=read)
        met = [
            each
            for each in page.threads
            if _time(each) <= start and each.comment.id not in before.beyond_edge
        ]
        pairs = [(each, stored[each.comment.id]) for each in met if each.comment.id in stored]
        added = [e for e in met if e.comment.id in stored or self._period(e.comment.published_at)]
        taken = [*(old for _, old in pairs), *missing.values()]
        self.reading = Reading(
            before.explained
            + _counted(added, self.layer.counted_at, clock.now())
            - _counted(taken, self.base.counted_at, self.base.finished_at),
            before.threads_met + len(taken),
            before.replies_met
            + sum(len((new if self._carries(new, old) else old).replies) for new, old in pairs)
            + sum(len(each.replies) for each in missing.values()),
            before.threads_missing + len(missing),
            None if edge == inf else edge,
            {id_: time for id_, time in read.items() if time <= edge},
        )
        return missing

    def _is_explained(self, page: FetchedPage, stored: dict[str, Thread]) -> bool:
        count, earlier, cursor = self.layer.youtube_count, self.base.youtube_count, page.cursor
        if count is None or earlier is None or cursor.restarts or cursor.is_suspect:
            return False
        if self.scope.newest and self.reading.threads_missing:  # Older ones take their places.
            return False
        is_past_new_threads = any(each.comment.id in stored for each in page.threads[1:][-1:])
        return is_past_new_threads and self.reading.explained == count - earlier

    def _differs(self, new: Thread, old: Thread | None) -> bool:
        if not old or new.comment.id in self._replaced:
            return True
        if self._carries(new, old):  # Its unread replies are not stored again for a like.
            return new.comment.text != old.comment.text
        return (self.scope.replies and new.is_short) or _as_given(new) != _as_given(old)

    def _carries(self, new: Thread, old: Thread) -> bool:
        return self.scope.replies and new.is_short and carrying.can_carry(self.base, new, old)

    def _stored_between(
        self, after: float, until: float, *, but: Container[str]
    ) -> dict[str, Thread]:
        if after >= until:
            return {}
        bounds = {"published_at__gt": after, "published_at__lte": until}
        period = {
            name: datetime.fromtimestamp(t, UTC) for name, t in bounds.items() if abs(t) < inf
        }
        ids = self.base.all_comments.filter(parent_id="", **period).values_list("comment_id")
        return carrying.stored_threads(self.base, [each for (each,) in ids if each not in but])

    @cached_property
    def _period(self) -> Callable[[datetime], bool]:
        return self.base.period()

    @cached_property
    def _replaced(self) -> set[str]:
        """A thread that was taken for missing may come after all, and must be stored again."""
        rows = Comment.objects.filter(pk__in=self.layer.replacements.values("comment"))
        return set(rows.filter(parent_id="").values_list("comment_id", flat=True))


def _counted(threads: Sequence[Thread], at: datetime | None, read_by: datetime | None) -> int:
    """Return the threads' part in a count, less what was posted between that and their reading."""
    counts = (1 + max(each.reply_count, len(each.replies)) for each in threads)
    times = (each.published_at for thread in threads for each in (thread.comment, *thread.replies))
    return sum(counts) - sum(bool(at and read_by and at < each <= read_by) for each in times)


def _as_given(thread: Thread) -> tuple[object, ...]:
    comments = {each._replace(read_at=None) for each in (thread.comment, *thread.replies)}
    return comments, max(thread.reply_count, len(thread.replies))


def _time(thread: Thread) -> float:
    return thread.comment.published_at.timestamp()
