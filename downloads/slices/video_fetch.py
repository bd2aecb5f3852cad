"""One video's part in a slice: its pages on their way, and storing them."""

from collections.abc import Callable, Collection
from dataclasses import asdict, replace
from datetime import datetime
from functools import partial
from typing import NamedTuple

from django.db import connections

from downloads.models import DownloadTask, Snapshot
from downloads.queue import is_last_attempt
from downloads.reasons import Reason
from downloads.slices import carrying, ending, lookups, removals, storing
from downloads.slices.api_use import ApiUse
from downloads.slices.comparing import Comparison, Marked
from downloads.youtube.client import Client
from downloads.youtube.errors import ApiError, Transient, Unavailable, Unexpected, Unreachable
from downloads.youtube.paging import Cursor, ScopeFilter, ThreadPaging
from downloads.youtube.prefetching import Checkpoint, Lookahead, OneAtATime, Prefetcher
from downloads.youtube.records import HANDFUL

CHECKPOINT_FIELDS = [
    "row_count",
    "last_comment",
    "thread_count",
    "threads_gone",
    "gap",
    "gap_counted",
    "gap_given",
    "cursor",
    "advanced_at",
    "finished_at",
]
REFRESH_FIELDS = [
    "carried_count",
    "carried_from",
    "oldest_data_at",
    "units_saved",
    "tells_removals",
]
# So many of a video's threads, or a handful, may really be deleted just as they are fetched.
BELIEVABLY_GONE = 1 / 100


class Prepared(NamedTuple):
    """A page, with all the work done on it that needs no lock."""

    page: Checkpoint
    rows: list[storing.CommentRow]
    marked: Marked


class VideoFetch:
    def __init__(self, task: DownloadTask, now: datetime, *, has_failed_before: bool) -> None:
        assert task.snapshot
        assert task.video
        self.task = task
        self.snapshot: Snapshot = task.snapshot
        self.snapshot.video = task.video
        self.has_failed_before = has_failed_before
        self.needs_look_up = lookups.is_due(self.snapshot, now)
        self.is_live = False
        self.comparison = Comparison(self.snapshot) if self.snapshot.is_refresh else None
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
            ScopeFilter(snapshot.scope, cursor, self._stored),
            lookahead,
            replying,
            recall=partial(carrying.recall, self.reply_source),
            wind_up=wind_up,
            on_thread_end=connections.close_all,
            skip_replies_on=self._reply_faults_to_skip(),
        )

    @property
    def is_at_end(self) -> bool:
        return Cursor(**self.snapshot.cursor).is_at_end

    def prepare(self, page: Checkpoint) -> Prepared:
        rows = storing.comment_rows(self.snapshot, page.threads)
        return Prepared(page, rows, self.comparison.examine(rows) if self.comparison else {})

    def store(self, prepared: Prepared, now: datetime) -> None:
        """A page's threads, their replies and the cursor commit together, inside the fence."""
        snapshot, (page, rows, marked) = self.snapshot, prepared
        keys = storing.add(snapshot, rows)
        snapshot.units_saved += page.units_saved
        snapshot.thread_count += len(page.threads)
        snapshot.threads_gone += page.threads_gone
        self._note_gap(page)
        if page.cursor:
            snapshot.cursor = asdict(self._after_last(page.cursor) if page.last else page.cursor)
        snapshot.advanced_at = now
        if self.comparison:
            self.comparison.record(marked, keys)
        if self.is_at_end and not snapshot.compared_with:
            snapshot.finished_at = now
        self._save()

    def find_removals(self, use: ApiUse) -> removals.Removals:
        """The last step of a refresh, which `finish` stores."""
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
        assert self.comparison
        if found.were_left_out:
            self.snapshot.gap = Reason.LEFT_OUT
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
        if ending.should_read_again(self.snapshot, cursor):
            return cursor.for_second_reading()
        ending.note_gap(self.snapshot, cursor)
        return replace(cursor, is_at_end=True)

    def _save(self) -> None:
        snapshot = self.snapshot
        snapshot.save(update_fields=CHECKPOINT_FIELDS + REFRESH_FIELDS * snapshot.is_refresh)

    def why_closed(self, error: Unavailable) -> str:
        """YouTube says the same of a stream that is not over as of comments that are off."""
        is_early = self.is_live and error.code == Reason.COMMENTS_DISABLED
        return Reason.STREAM_NOT_OVER if is_early else error.code

    def _stored(self, ids: Collection[str]) -> set[str]:
        if not self.snapshot.row_count:  # Most videos of a batch need no connection of their own.
            return set()
        comments = self.snapshot.comments.filter(comment_id__in=ids)
        return set(comments.values_list("comment_id", flat=True))

    def _reply_faults_to_skip(self) -> tuple[type[ApiError], ...]:
        """One thread's replies must not cost the rest, once they have had their tries."""
        is_last = is_last_attempt(self.task)
        return (Unavailable, *[Transient] * is_last, *[Unexpected] * self.has_failed_before)
