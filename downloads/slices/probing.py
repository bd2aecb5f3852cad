"""Finds out whether work can go on, and pauses or resumes by the answer."""

import random
from datetime import timedelta
from typing import Any

from django.db.models import QuerySet

from downloads import queue
from downloads.models import UNFINISHED, DownloadTask, FetchPause, Purpose, Snapshot
from downloads.slices import disk
from downloads.slices.api_use import connect
from downloads.youtube.errors import ApiError, BadKey, CommentsDown, QuotaExceeded, Transient
from downloads.youtube.outage import probe_comments

# The videos to try are drawn by chance, so that a few broken ones cannot pass for an outage.
DRAWN_FROM = 50
# After this long, waiting videos alone no longer prove an outage: they may be all that is broken.
LONG_TROUBLE = timedelta(hours=1)


def probe(*, comments: bool = False) -> Exception | None:
    """Try the key and the network, and what caused the pause. Return what went wrong."""
    paused_for = queue.peek().control.fetch_pause
    videos = _videos_to_try() if comments or paused_for == FetchPause.COMMENTS else None
    fault = None
    with connect() as client:
        try:
            if paused_for == FetchPause.DISK:
                disk.require_room()
            client.probe()
            if videos is not None:
                probe_comments(client, videos)
        except (ApiError, OSError) as error:
            fault = error
    cause = cause_of(fault) if fault else None
    queue.record_probe(paused_for, client.units, cause, str(fault))
    return fault


def cause_of(error: BaseException) -> FetchPause | None:
    """Return the pause that this error calls for, if it strikes everyone."""
    match error:
        case QuotaExceeded():
            return FetchPause.QUOTA
        case BadKey():
            return FetchPause.KEY
        case CommentsDown():
            return FetchPause.COMMENTS
        case Transient():
            return FetchPause.NETWORK
    return FetchPause.DISK if disk.is_full(error) else None


def _videos_to_try() -> list[str]:
    """Draw a video that has given comments lately, and one or two that are waiting to."""
    proven = Snapshot.objects.filter(finished_at__isnull=False, row_count__gt=0)
    waiting = DownloadTask.objects.filter(status__in=UNFINISHED, video__isnull=False)
    waiting = waiting.exclude(purpose=Purpose.FILE)
    count = 2 if queue.trouble_has_lasted(queue.peek()) < LONG_TROUBLE else 1
    drawn = [*_draw(proven.order_by("-finished_at"), 1), *_draw(waiting.order_by("-pk"), count)]
    return list(dict.fromkeys(drawn))


def _draw(rows: QuerySet[Any], count: int) -> list[str]:
    video_ids = list(set(rows.values_list("video__youtube_id", flat=True)[:DRAWN_FROM]))
    return random.sample(video_ids, min(count, len(video_ids)))
