"""One slice of a snapshot's fetch."""

from collections.abc import Collection
from contextlib import closing
from dataclasses import asdict

from django.db import connections
from django.db.models import Sum

from downloads import clock
from downloads.models import DownloadTask, Snapshot
from downloads.queue import Interrupted, Lease
from downloads.reasons import Reason
from downloads.slices import lookups, storing
from downloads.slices.api_use import ApiUse
from downloads.youtube.errors import ApiError, Transient, Unavailable, Unexpected, VideoNotFound
from downloads.youtube.paging import HANDFUL, Cursor, ScopeFilter, ThreadPaging
from downloads.youtube.prefetching import Checkpoint, Prefetcher
from downloads.youtube.records import VideoDetails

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
# So many of a video's threads, or a handful, may really be deleted just as they are fetched.
BELIEVABLY_GONE = 1 / 100


class StreamNotOver(Exception):
    pass


def fetch(lease: Lease[DownloadTask], snapshot: Snapshot) -> None:
    with ApiUse(lease, snapshot) as use:
        is_live = lookups.is_due(snapshot, clock.now()) and _look_up(use, snapshot).is_live
        if not snapshot.has_begun:
            _begin(use, snapshot)
        try:
            with closing(_prefetcher(use, snapshot).checkpoints()) as checkpoints:
                for checkpoint in checkpoints:
                    _store(use, snapshot, checkpoint)
        except Unavailable as error:
            if is_live and error.code == Reason.COMMENTS_DISABLED:
                raise StreamNotOver from error
            raise


def _look_up(use: ApiUse, snapshot: Snapshot) -> VideoDetails:
    found = lookups.look_up(use, [snapshot, *lookups.also_stale(snapshot, clock.now())])
    if details := found.get(snapshot.video.youtube_id):
        return details
    raise VideoNotFound


def _begin(use: ApiUse, snapshot: Snapshot) -> None:
    with use.checkpoint() as state:
        snapshot.started_at = state.now
        snapshot.save(update_fields=["started_at"])


def _prefetcher(use: ApiUse, snapshot: Snapshot) -> Prefetcher:
    def stored(ids: Collection[str]) -> set[str]:
        comments = snapshot.comments.filter(comment_id__in=ids)
        return set(comments.values_list("comment_id", flat=True))

    cursor = Cursor(**snapshot.cursor)
    paging = ThreadPaging(
        use.client,
        snapshot.video.youtube_id,
        snapshot.scope,
        cursor,
        youtube_count=snapshot.youtube_count,
        patient=not use.lease.is_last_attempt,
    )
    return Prefetcher(
        paging,
        ScopeFilter(snapshot.scope, cursor, stored),
        wind_up=use.should_wind_up,
        check=use.check,
        on_thread_end=connections.close_all,
        skip_replies_on=_reply_faults_to_skip(use.lease, snapshot),
    )


def _reply_faults_to_skip(
    lease: Lease[DownloadTask], snapshot: Snapshot
) -> tuple[type[ApiError], ...]:
    """One thread's replies must not cost the rest of the video, once they have had their tries."""
    has_failed_before = snapshot.tasks.exclude(last_error="").exists()
    return (Unavailable, *[Transient] * lease.is_last_attempt, *[Unexpected] * has_failed_before)


def _store(use: ApiUse, snapshot: Snapshot, page: Checkpoint) -> None:
    """A page's threads, their replies and the cursor commit together."""
    rows = storing.comment_rows(snapshot, page.threads)
    with use.checkpoint() as state:
        if not Snapshot.objects.filter(pk=snapshot.pk, finished_at=None).exists():
            raise Interrupted  # It has run out of time.
        storing.add(snapshot, rows)
        snapshot.thread_count += len(page.threads)
        snapshot.threads_gone += page.threads_gone
        if page.gap:
            snapshot.gap = page.gap.value
        elif snapshot.threads_gone > max(HANDFUL, snapshot.thread_count * BELIEVABLY_GONE):
            snapshot.gap = snapshot.gap or Reason.REPLIES_MISSING
        if page.cursor:
            snapshot.cursor = asdict(page.cursor)
        if page.cursor and page.last:
            snapshot.finished_at = state.now
            snapshot.gap = snapshot.gap or _gap_at_the_end(snapshot, page.cursor)
        snapshot.advanced_at = state.now
        snapshot.save(update_fields=CHECKPOINT_FIELDS)
        if page.threads or (page.cursor and page.cursor.page):
            use.lease.note_progress()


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
