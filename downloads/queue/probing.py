"""Finds out whether work can go on, and pauses or resumes by the answer."""

import random
from datetime import timedelta
from typing import Any

from django.db.models import QuerySet

from downloads.models import UNFINISHED, DownloadTask, FetchPause, Snapshot
from downloads.queue import api, disk, pauses, quota
from downloads.queue.lock import locked, peek
from downloads.youtube.errors import ApiError
from downloads.youtube.outage import probe_comments

# Witnesses are drawn by chance, so that a few broken videos cannot pass for an outage each time.
DRAWN_FROM = 50
# After this long, waiting videos alone no longer prove an outage: they may be all that is broken.
BENEFIT_OF_THE_DOUBT = timedelta(hours=1)


def probe(*, comments: bool = False) -> Exception | None:
    """Try the key and the network, and what caused the pause. Return what went wrong."""
    paused_for = peek().control.fetch_pause
    witnesses = _witnesses() if comments or paused_for == FetchPause.COMMENTS else None
    fault = None
    with api.connect() as client:
        try:
            if paused_for == FetchPause.DISK:
                disk.require_room()
            client.probe()
            if witnesses is not None:
                probe_comments(client, witnesses)
        except (ApiError, OSError) as error:
            fault = error
    with locked() as queue:
        quota.record(None, client.units, queue.now)
        if fault and (cause := pauses.cause_of(fault)):
            pauses.pause_fetching(queue, cause, str(fault))
        elif pauses.awaits_probe(queue) and queue.control.fetch_pause == paused_for:
            pauses.lift(queue)
    return fault


def _witnesses() -> list[str]:
    """A video that has given comments lately, and one or two that are waiting to."""
    proven = Snapshot.objects.filter(finished_at__isnull=False, row_count__gt=0)
    waiting = DownloadTask.objects.filter(status__in=UNFINISHED, stored_only=False)
    count = 2 if pauses.trouble_has_lasted(peek()) < BENEFIT_OF_THE_DOUBT else 1
    drawn = [*_draw(proven.order_by("-finished_at"), 1), *_draw(waiting.order_by("-pk"), count)]
    return list(dict.fromkeys(drawn))


def _draw(rows: QuerySet[Any], count: int) -> list[str]:
    video_ids = list(set(rows.values_list("video__youtube_id", flat=True)[:DRAWN_FROM]))
    return random.sample(video_ids, min(count, len(video_ids)))
