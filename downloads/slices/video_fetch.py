"""One video's part in a slice: its pages on their way, and storing them."""

from collections.abc import Callable, Collection
from dataclasses import asdict
from datetime import datetime
from functools import partial
from typing import NamedTuple

from django.db import connections
from django.db.models import Sum

from downloads.models import DownloadTask, Snapshot
from downloads.queue import is_last_attempt
from downloads.reasons import Reason
from downloads.slices import carrying, lookups, storing
from downloads.slices.comparing import Comparison, Findings
from downloads.youtube.client import Client
from downloads.youtube.errors import ApiError, Transient, Unavailable, Unexpected
from downloads.youtube.paging import HANDFUL, Cursor, ScopeFilter, ThreadPaging
from downloads.youtube.prefetching import Checkpoint, Prefetcher
from downloads.youtube.sharing import Lookahead, OneAtATime

CHECKPOINT_FIELDS = [
    "row_count",
    "last_comment",
    "thread_count",
    "threads_gone",
    "gap",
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
    rows: list[storing.Row]
    findings: Findings | None


class VideoFetch:
    def __init__(self, task: DownloadTask, now: datetime, *, has_failed_before: bool) -> None:
        assert task.snapshot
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

    def prepare(self, page: Checkpoint) -> Prepared:
        rows, comparison = storing.comment_rows(self.snapshot, page.threads), self.comparison
        return Prepared(
            page, rows, comparison.examine(rows, is_last=page.last) if comparison else None
        )

    def store(self, prepared: Prepared, now: datetime) -> None:
        """A page's threads, their replies and the cursor commit together, inside the fence."""
        snapshot, (page, rows, findings) = self.snapshot, prepared
        keys = storing.add(snapshot, rows)
        snapshot.units_saved += page.units_saved
        snapshot.thread_count += len(page.threads)
        snapshot.threads_gone += page.threads_gone
        if page.gap:
            snapshot.gap = page.gap.value
        elif snapshot.threads_gone > max(HANDFUL, snapshot.thread_count * BELIEVABLY_GONE):
            snapshot.gap = snapshot.gap or Reason.REPLIES_MISSING
        if page.cursor:
            snapshot.cursor = asdict(page.cursor)
        if page.cursor and page.last:
            snapshot.finished_at = now
            snapshot.gap = snapshot.gap or _gap_at_the_end(snapshot, page.cursor)
        snapshot.advanced_at = now
        if self.comparison and findings:
            self.comparison.record(findings, keys)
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


def _gap_at_the_end(snapshot: Snapshot, cursor: Cursor) -> str:
    """A shortfall alone is not partial, but together with a sign of being cut off it is."""
    count = snapshot.youtube_count
    if cursor.met_empty_page:
        stored = snapshot.row_count if snapshot.replies else _accounted_for(snapshot)
        return Reason.ENDED_EARLY if count is None or stored < count else ""
    if snapshot.relevance and cursor.page > 1:
        return Reason.RELEVANCE_CUT if count is None or _accounted_for(snapshot) < count else ""
    return ""


def _accounted_for(snapshot: Snapshot) -> int:
    """The threads, and the replies that YouTube says they have."""
    threads = snapshot.comments.filter(parent_id="")
    return snapshot.thread_count + int(threads.aggregate(n=Sum("reply_count", default=0))["n"])
