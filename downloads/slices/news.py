"""Keeps those threads of a page that differ from a stored copy, and tells when to stop reading."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime
from functools import cached_property
from itertools import chain

from downloads import clock
from downloads.models import Comment, Snapshot
from downloads.slices import carrying
from downloads.youtube.paging import Cursor, FetchedPage, ScopeFilter, StoredIds
from downloads.youtube.records import Thread, is_far_short

AFTER_ALL_THREADS = datetime(3000, 1, 1, tzinfo=UTC).timestamp()


@dataclass
class Reading:
    """How far a layer has been read. Its cursor stores this."""

    explained: int = 0  # What the changes found have added to YouTube's count, or taken from it.
    uncounted: int = 0  # Posted between that count and their reading, so they explain the next.
    threads_met: int = 0  # These two count the base's comments that were read again, or are gone.
    replies_met: int = 0
    threads_missing: int = 0
    edge: float = AFTER_ALL_THREADS  # The time of the last thread read.
    # The times of threads that were read although they are not newer than that, as a pinned one.
    beyond_edge: dict[str, float] = field(default_factory=dict)

    def has_passed(self, thread: Thread) -> bool:
        return _time(thread) > self.edge or thread.comment.id in self.beyond_edge

    def move_past(self, page: FetchedPage) -> None:
        # The very first thread may be a pinned one of any age.
        in_order = page.threads[1:] if page.cursor.page == 1 else page.threads
        self.edge = min([self.edge, *map(_time, in_order[-1:])])
        read = self.beyond_edge | {each.comment.id: _time(each) for each in page.threads}
        self.beyond_edge = {id_: time for id_, time in read.items() if time <= self.edge}


def reading_of(snapshot: Snapshot) -> Reading:
    return Reading(**Cursor(**snapshot.cursor).reading)


class NewsFilter(ScopeFilter):
    """Threads come newest first, so a stored one that the pages have passed by is missing."""

    def __init__(self, layer: Snapshot, cursor: Cursor, stored: StoredIds) -> None:
        super().__init__(layer.scope, cursor, stored)
        assert layer.base
        self.layer, self.base = layer, layer.base
        self.reading = Reading(**cursor.reading or {"explained": reading_of(self.base).uncounted})
        self.old: dict[str, Thread] = {}  # What the base has of the latest page's threads.

    @property
    def may_end_early(self) -> bool:
        return True

    def apply(self, page: FetchedPage) -> FetchedPage:
        self.old = carrying.stored_threads(self.base, [each.comment.id for each in page.threads])
        wanted = super().apply(page)
        met = [each for each in page.threads if not self.reading.has_passed(each)]
        missing = self._pass_by(page, reaches_end=self._reaches_end(wanted))
        self._count(met, list(missing.values()))
        self._replaced.update(missing)
        is_done = not wanted.last and self._may_stop(page)
        if wanted.last and not self._is_explained:  # A slow clock makes comments look uncounted.
            self.reading.uncounted = 0
        cursor = replace(
            wanted.cursor,
            reading=asdict(self.reading),
            reached_cutoff=wanted.cursor.reached_cutoff or is_done,
        )
        changed = list(filter(self._has_changed, wanted.threads))
        return FetchedPage(changed, cursor, wanted.last or is_done, wanted.gap, tuple(missing))

    def unseen(self, threads: list[Thread]) -> list[Thread]:
        """A layer does not store an unchanged thread, so the reading tells that it was seen."""
        held = self.old.keys() - self._replaced
        unseen = super().unseen(threads)
        return [e for e in unseen if not (e.comment.id in held and self.reading.has_passed(e))]

    def _reaches_end(self, page: FetchedPage) -> bool:
        """Pages that end far below the count say nothing of the threads after them."""
        is_cut = page.gap or is_far_short(self.layer.youtube_count, page.cursor.listed)
        return page.last and not (page.cursor.reached_cutoff or is_cut)

    def _pass_by(self, page: FetchedPage, *, reaches_end: bool) -> dict[str, Thread]:
        """Move the edge past the page, and return the base's threads that it should have had."""
        reading = self.reading
        due = self.base.all_comments.filter(parent_id="", published_at__lte=_moment(reading.edge))
        read = {*reading.beyond_edge, *self.old}
        reading.move_past(page)
        due = due if reaches_end else due.filter(published_at__gt=_moment(reading.edge))
        ids = due.values_list("comment_id", flat=True)
        return carrying.stored_threads(self.base, [each for each in ids if each not in read])

    def _count(self, met: list[Thread], missing: list[Thread]) -> None:
        reading = self.reading
        pairs = [(each, self.old[each.comment.id]) for each in met if each.comment.id in self.old]
        before = [*(old for _, old in pairs), *missing]
        after = list(filter(self._is_in_period, met))
        uncounted = self._posted_since_count(after)
        reading.explained += sum(map(_counted, after)) - sum(map(_counted, before)) - uncounted
        reading.uncounted += uncounted
        read = (new if self._carries(new, old) else old for new, old in pairs)
        reading.replies_met += sum(len(each.replies) for each in chain(read, missing))
        reading.threads_met += len(before)
        reading.threads_missing += len(missing)

    def _posted_since_count(self, threads: list[Thread]) -> int:
        now = clock.now()
        times = (e.published_at for thread in threads for e in (thread.comment, *thread.replies))
        return sum((self.layer.counted_at or now) < each <= now for each in times)

    def _may_stop(self, page: FetchedPage) -> bool:
        if page.cursor.restarts or page.cursor.is_suspect or self._needs_older_threads:
            return False
        is_past_new_threads = len(page.threads) > 1 and page.threads[-1].comment.id in self.old
        return is_past_new_threads and self._is_explained

    @property
    def _is_explained(self) -> bool:
        count, earlier = self.layer.youtube_count, self.base.youtube_count
        return count is not None and earlier == count - self.reading.explained

    @property
    def _needs_older_threads(self) -> bool:
        """Among "the newest N", older threads take the places of those that are gone."""
        return bool(self.scope.newest and self.reading.threads_missing)

    def _has_changed(self, new: Thread) -> bool:
        if not (old := self.old.get(new.comment.id)):
            return self._is_in_period(new) or self._needs_older_threads
        if new.comment.id in self._replaced:
            return True
        if not (self.scope.replies and new.is_short):
            return _as_given(new) != _as_given(old)
        if not self._carries(new, old):
            return True
        if len(old.replies) > len(new.replies):  # Unread replies are not stored again for a like.
            return new.comment.text != old.comment.text
        return _as_given(new) != _as_given(old)

    def _carries(self, new: Thread, old: Thread) -> bool:
        return self.scope.replies and new.is_short and carrying.can_carry(self.base, new, old)

    def _is_in_period(self, thread: Thread) -> bool:
        return thread.comment.id in self.old or self._period(thread.comment.published_at)

    @cached_property
    def _period(self) -> Callable[[datetime], bool]:
        return self.base.period()

    @cached_property
    def _replaced(self) -> set[str]:
        """A thread that was taken for missing may come after all, and must be stored again."""
        rows = Comment.objects.filter(pk__in=self.layer.replacements.values("comment"))
        return set(rows.filter(parent_id="").values_list("comment_id", flat=True))


def _counted(thread: Thread) -> int:
    return 1 + max(thread.reply_count, len(thread.replies))


def _as_given(thread: Thread) -> tuple[object, ...]:
    comments = {each._replace(read_at=None) for each in (thread.comment, *thread.replies)}
    return comments, _counted(thread)


def _time(thread: Thread) -> float:
    return thread.comment.published_at.timestamp()


def _moment(time: float) -> datetime:
    return datetime.fromtimestamp(time, UTC)
