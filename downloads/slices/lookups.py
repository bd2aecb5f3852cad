"""Keeps a video's details present and recent for as long as it waits to be fetched."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from django.db.models import Q

from downloads import queue
from downloads.models import Snapshot, Video
from downloads.slices.api_use import ApiUse
from downloads.youtube.client import VIDEOS_PER_CALL
from downloads.youtube.records import VideoDetails

# A fetch is judged by YouTube's count, so that must be from about when it begins.
RECENT = timedelta(hours=1)


def is_due(snapshot: Snapshot, now: datetime) -> bool:
    """Expiry blanks old details, and without the channel no comment would be the uploader's."""
    if not (snapshot.video_checked and snapshot.video.refreshed_at):
        return True
    is_recent = snapshot.counted_at and snapshot.counted_at >= now - RECENT
    return not (snapshot.has_begun or is_recent)


def also_stale(snapshot: Snapshot, now: datetime) -> list[Snapshot]:
    """Where one video of a batch has waited too long, so have the next. They share its request."""
    if not snapshot.video_checked:
        return []
    stale = Q(counted_at=None) | Q(counted_at__lt=now - RECENT)
    waiting = queue.being_fetched().filter(stale, video_checked=True, advanced_at=None)
    others = waiting.exclude(pk=snapshot.pk).select_related("video").order_by("pk")
    return list(others[: VIDEOS_PER_CALL - 1])


def look_up(use: ApiUse, some: Sequence[Snapshot]) -> dict[str, VideoDetails]:
    """Store and return the details of those videos that are public."""
    youtube_ids = [snapshot.video.youtube_id for snapshot in some]
    found = {details.id: details for details in use.call(use.client.videos, youtube_ids)}
    with use.checkpoint() as state:
        for snapshot in some:
            if details := found.get(snapshot.video.youtube_id):
                _store(details, snapshot, state.now)
    return found


def _store(details: VideoDetails, snapshot: Snapshot, now: datetime) -> None:
    video = Video(pk=snapshot.video_id, youtube_id=details.id, refreshed_at=now)
    video.title = details.title[:255]
    video.channel_id = details.channel_id
    video.channel_title = details.channel_title[:255]
    video.comment_count = details.comment_count
    video.save(force_update=True)
    snapshot.video = video
    # A stream can end at any moment, so its fetch asks again.
    snapshot.video_checked = not details.is_live
    snapshot.youtube_count, snapshot.counted_at = details.comment_count, now
    Snapshot.objects.filter(pk=snapshot.pk).update(
        video_checked=snapshot.video_checked, youtube_count=snapshot.youtube_count, counted_at=now
    )
