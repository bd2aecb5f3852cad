"""One video's part in a slice: its pages on their way, storing them, and whether it is whole."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import asdict, replace
from datetime import datetime
from functools import partial
from typing import NamedTuple

from django.db import connections
from django.db.models import Sum

from downloads.models import DownloadTask, Snapshot
from downloads.queue import is_last_attempt
from downloads.reasons import Reason
from downloads.slices import carrying, lookups, removals, storing
from downloads.slices.api_use import ApiUse
from downloads.slices.comparing import Comparison, Marked
from downloads.youtube.client import Client
from downloads.youtube.errors import ApiError, Transient, Unavailable, Unexpected, Unreachable
from downloads.youtube.paging import Cursor, ScopeFilter, ThreadPaging
from downloads.youtube.prefetching import Checkpoint, Lookahead, OneAtATime, Prefetcher
from downloads.youtube.records import HANDFUL, is_far_short

PROGRESS = ("cursor", "advanced_at", "finished_at", "row_count", "last_comment", "thread_count")
GAPS = ("threads_gone", "gap", "gap_counted", "gap_given")
OF_A_REFRESH = ("carried_count", "carried_from", "oldest_data_at", "units_saved", "tells_removals")
# So many of a video's threads, or a handful, may really be deleted just as they are fetched.
BELIEVABLY_GONE = 1 / 100


class Prepared(NamedTuple):
    """A page, with all the work done on it that needs no lock."""

    page: Checkpoint
    packed: storing.Packed
    marked: Marked


class VideoFetch:
    saved_fields: tuple[str, ...] = PROGRESS + GAPS

    def __init__(self, task: DownloadTask, now: datetime, *, has_failed_before: bool) -> None:
        assert task.snapshot
        assert task.video
        self.task = task
        self.snapshot: Snapshot = task.snapshot
        self.snapshot.video = task.video
        self.has_failed_before = has_failed_before
        self.needs_look_up = lookups.is_due(self.snapshot, now)
        self.is_live = False
        self.comparison = Comparison(self.snapshot, now) if self.snapshot.is_refresh else None
        self.reply_source = carrying.source_for(self.snapshot, now)

    def prefetcher(
        self,
        client: Client,
        lookahead: Lookahead,
        replying: OneAtATime,
        wind_up: Callable[[], bool],
    ) -> Prefetcher:
        snapshot, cursor = self.snapshot, Cursor(**self.snapshot.cursor)
        paging = ThreadPaging(
            client,
            snapshot.video.youtube_id,
            snapshot.scope,
            cursor,
            youtube_count=snapshot.youtube_count,
            patient=not is_last_attempt(self.task),
        )
        return Prefetcher(
            paging,
            self.page_filter(cursor),
            lookahead,
            replying,
            recall=partial(carrying.recall, self.reply_source),
            wind_up=wind_up,
            on_thread_end=connections.close_all,
            skip_replies_on=self._reply_faults_to_skip(),
        )

    def page_filter(self, cursor: Cursor) -> ScopeFilter:
        return ScopeFilter(self.snapshot.scope, cursor, self.stored_ids)

    @property
    def has_last_step(self) -> bool:
        """Return whether `find_removals` and `finish` follow the last page."""
        return bool(self.snapshot.compared_with)

    @property
    def is_at_end(self) -> bool:
        return Cursor(**self.snapshot.cursor).is_at_end

    def prepare(self, page: Checkpoint) -> Prepared:
        packed = storing.pack(self.snapshot, page.threads)
        marked = self.comparison.examine(packed.rows) if self.comparison else {}
        return Prepared(page, packed, marked)

    def store(self, prepared: Prepared, keys: Mapping[str, int], now: datetime) -> None:
        """Call this in the fenced transaction that added the page's rows, which have `keys`."""
        snapshot, (page, _, marked) = self.snapshot, prepared
        snapshot.units_saved += page.units_saved
        snapshot.thread_count += len(page.threads)
        snapshot.threads_gone += page.threads_gone
        self._note_gap(page)
        if page.cursor:
            snapshot.cursor = asdict(self._after_last(page.cursor) if page.last else page.cursor)
        snapshot.advanced_at = now
        if self.comparison:
            self.comparison.record(marked, keys)
        if self.is_at_end and not self.has_last_step:
            snapshot.finished_at = now
        self._save()

    def find_removals(self, use: ApiUse) -> removals.Removals:
        """This is the last step of a refresh, and `finish` stores what it finds."""
        existing = use.client.charged_to(self.snapshot.pk).existing

        def look_up(ids: list[str]) -> set[str] | None:
            try:
                return use.call(existing, ids)
            except Unreachable:
                raise
            except (Transient, Unavailable, Unexpected):  # The comments are worth having anyway.
                return None

        return removals.find(self.snapshot, look_up)

    def finish(self, found: removals.Removals, now: datetime) -> None:
        if found.were_left_out:
            self.snapshot.gap = Reason.LEFT_OUT
        if self.comparison:
            self.comparison.record_removals(found.removed)
        self.snapshot.finished_at = now
        self._save()

    def _note_gap(self, page: Checkpoint) -> None:
        """Missing threads go before missing replies, and only the replies have figures so far."""
        snapshot = self.snapshot
        too_many_gone = snapshot.threads_gone > max(
            HANDFUL, snapshot.thread_count * BELIEVABLY_GONE
        )
        if page.gap:
            snapshot.gap, snapshot.gap_counted, snapshot.gap_given = page.gap.value, 0, 0
        elif page.short_threads or too_many_gone:
            snapshot.gap = snapshot.gap or Reason.REPLIES_MISSING
            snapshot.gap_counted += sum(each.reply_count for each in page.short_threads)
            snapshot.gap_given += sum(len(each.replies) for each in page.short_threads)

    def _after_last(self, cursor: Cursor) -> Cursor:
        if _should_read_again(self.snapshot, cursor):
            return cursor.for_second_reading()
        _compare_with_count(self.snapshot, cursor)
        return replace(cursor, is_at_end=True)

    def _save(self) -> None:
        snapshot = self.snapshot
        snapshot.save(update_fields=self.saved_fields + OF_A_REFRESH * snapshot.is_refresh)

    def why_closed(self, error: Unavailable) -> str:
        """YouTube says the same of a stream that is not over as of comments that are off."""
        is_early = self.is_live and error.code == Reason.COMMENTS_DISABLED
        return Reason.STREAM_NOT_OVER if is_early else error.code

    def stored_ids(self, ids: Collection[str]) -> set[str]:
        if not self.snapshot.row_count:  # Most videos of a batch need no connection of their own.
            return set()
        comments = self.snapshot.comments.filter(comment_id__in=ids)
        return set(comments.values_list("comment_id", flat=True))

    def _reply_faults_to_skip(self) -> tuple[type[ApiError], ...]:
        """One thread's replies must not cost the rest, once they have had their tries."""
        is_last = is_last_attempt(self.task)
        return (Unavailable, *[Transient] * is_last, *[Unexpected] * self.has_failed_before)


def _should_read_again(snapshot: Snapshot, cursor: Cursor) -> bool:
    """A second reading skips the stored threads, so it costs their pages and not their replies."""
    can_go_on = snapshot.gap in ("", Reason.REPLIES_MISSING) and not cursor.is_second_reading
    return can_go_on and _lacks_threads(snapshot, cursor)


def _compare_with_count(snapshot: Snapshot, cursor: Cursor) -> None:
    """A small shortfall is partial only together with a page that showed a sign of it."""
    if snapshot.gap == Reason.REPLIES_MISSING and _lacks_threads(snapshot, cursor):
        snapshot.gap = ""  # The larger gap is the one to tell.
    if snapshot.gap:
        return
    count, given = snapshot.youtube_count, _given(snapshot, cursor)
    is_count_reached = count is not None and given >= count
    if cursor.met_empty_page and not is_count_reached:
        snapshot.gap = Reason.ENDED_EARLY
    elif _is_ranking_cut(snapshot, cursor):
        snapshot.gap = Reason.RELEVANCE_CUT
    elif cursor.met_short_page and not is_count_reached:
        snapshot.gap = Reason.LEFT_OUT
    elif is_far_short(count, given) and not cursor.reached_cutoff:
        snapshot.gap = Reason.BELOW_COUNT
    if snapshot.is_short and count and not cursor.reached_cutoff:
        snapshot.gap_counted, snapshot.gap_given = count, given


def _lacks_threads(snapshot: Snapshot, cursor: Cursor) -> bool:
    if cursor.reached_cutoff or _is_ranking_cut(snapshot, cursor):
        return False
    return is_far_short(snapshot.youtube_count, _listed(snapshot, cursor))


def _is_ranking_cut(snapshot: Snapshot, cursor: Cursor) -> bool:
    count = snapshot.youtube_count
    is_long_ranking = snapshot.relevance and cursor.page > 1
    return is_long_ranking and (count is None or _accounted_for(snapshot) < count)


def _given(snapshot: Snapshot, cursor: Cursor) -> int:
    """Rows count only if they are all that was read. YouTube counts deleted threads too."""
    has_other_rows = snapshot.scope.has_cutoff or snapshot.threads_gone or snapshot.layers
    takes_all = snapshot.replies and not has_other_rows
    return snapshot.row_count if takes_all else _listed(snapshot, cursor)


def _listed(snapshot: Snapshot, cursor: Cursor) -> int:
    """The cursor counts one reading. Earlier ones may have stored more, which takes a query."""
    count = snapshot.youtube_count
    is_in_doubt = cursor.is_suspect or is_far_short(count, cursor.listed)
    stores_all = not snapshot.layers
    return max(cursor.listed, _accounted_for(snapshot) if is_in_doubt and stores_all else 0)


def _accounted_for(snapshot: Snapshot) -> int:
    """Count the stored threads, and the replies that YouTube says they have."""
    threads = snapshot.comments.filter(parent_id="")
    return snapshot.thread_count + int(threads.aggregate(n=Sum("reply_count", default=0))["n"])
