"""One slice of a snapshot's fetch."""

from collections.abc import Collection
from contextlib import closing
from dataclasses import asdict
from datetime import datetime

from django.db import connections
from django.db.models import Sum

from downloads.models import DownloadTask, Snapshot
from downloads.queue import storing
from downloads.queue.api_use import ApiUse
from downloads.queue.lease import Interrupted, Lease
from downloads.queue.transitions import MOST_FAILURES
from downloads.reasons import Reason
from downloads.youtube.chain import Chain, Cursor, Gap
from downloads.youtube.errors import ApiError, Transient, Unavailable, Unexpected
from downloads.youtube.sieve import Sieve
from downloads.youtube.walk import Page, Walk

# YouTube's count is an estimate. Below this share of it, an empty last page is not believed.
PLAUSIBLE_SHARE = 0.8
CHECKPOINT_FIELDS = ["row_count", "thread_count", "gap", "cursor", "advanced_at", "finished_at"]


def fetch(lease: Lease[DownloadTask], snapshot: Snapshot) -> None:
    with ApiUse(lease, snapshot) as use:
        if not (snapshot.video_checked and snapshot.has_begun):
            _begin(use, snapshot)
        with closing(_walk(use, snapshot).pages()) as pages:
            for page in pages:
                _store(use, snapshot, page)


def _begin(use: ApiUse, snapshot: Snapshot) -> None:
    youtube_id = snapshot.video.youtube_id
    details = None if snapshot.video_checked else use.call(use.client.video, youtube_id)
    with use.checkpoint() as queue:
        if details:
            storing.store_details(details, snapshot, queue.now)
        if not snapshot.has_begun:
            snapshot.started_at = queue.now
            snapshot.save(update_fields=["started_at"])


def _walk(use: ApiUse, snapshot: Snapshot) -> Walk:
    def stored(ids: Collection[str]) -> set[str]:
        comments = snapshot.comments.filter(comment_id__in=ids)
        return set(comments.values_list("comment_id", flat=True))

    cursor = Cursor(**snapshot.cursor)
    return Walk(
        Chain(use.client, snapshot.video.youtube_id, snapshot.scope, cursor),
        Sieve(snapshot.scope, cursor, stored),
        wind_up=use.should_wind_up,
        check=use.lease.check,
        on_sieve_end=connections.close_all,
        skip_replies_on=_reply_faults_to_skip(use.lease.work, snapshot),
    )


def _reply_faults_to_skip(task: DownloadTask, snapshot: Snapshot) -> tuple[type[ApiError], ...]:
    """One thread's replies must not cost the rest of the video, once they have had their tries."""
    is_last_attempt = task.failures == MOST_FAILURES - 1
    has_failed_before = snapshot.tasks.exclude(last_error="").exists()
    return (Unavailable, *[Transient] * is_last_attempt, *[Unexpected] * has_failed_before)


def _store(use: ApiUse, snapshot: Snapshot, page: Page) -> None:
    """A page's threads, their replies and the cursor commit together."""
    rows = storing.comment_rows(snapshot, page.threads)
    with use.checkpoint() as queue:
        if not Snapshot.objects.filter(pk=snapshot.pk, finished_at=None).exists():
            raise Interrupted  # It has run out of time.
        snapshot.row_count += storing.insert(rows)
        snapshot.thread_count += len(page.threads)
        if page.gap and page.gap is not Gap.ENDED_EARLY:
            snapshot.gap = page.gap.value
        if page.cursor:
            snapshot.cursor = asdict(page.cursor)
        if page.last:
            _finish(snapshot, page, queue.now)
        snapshot.advanced_at = queue.now
        snapshot.save(update_fields=CHECKPOINT_FIELDS)
        if page.threads or (page.cursor and page.cursor.page):
            use.lease.note_progress()


def _finish(snapshot: Snapshot, page: Page, now: datetime) -> None:
    """A shortfall alone is not partial, but together with a sign of being cut off it is."""
    snapshot.finished_at = now
    if snapshot.relevance and page.cursor and page.cursor.page > 1:
        if snapshot.youtube_count is None or _accounted_for(snapshot) < snapshot.youtube_count:
            snapshot.gap = snapshot.gap or Reason.RELEVANCE_CUT
    elif page.gap is Gap.ENDED_EARLY:
        expected = (snapshot.youtube_count or 0) * PLAUSIBLE_SHARE
        snapshot.gap = Reason.ENDED_EARLY if _accounted_for(snapshot) < expected else snapshot.gap


def _accounted_for(snapshot: Snapshot) -> int:
    """The threads, and the replies that YouTube says they have."""
    threads = snapshot.comments.filter(parent_id="")
    return snapshot.thread_count + int(threads.aggregate(n=Sum("reply_count", default=0))["n"])
