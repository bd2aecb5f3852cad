"""Keeps a video's details present and recent for as long as it waits to be fetched."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from django.db.models import OuterRef, Q, Subquery

from downloads import clock, queue
from downloads.models import Description, Snapshot, Video
from downloads.models.video import DETAILS
from downloads.slices.api_use import ApiUse
from downloads.youtube.background import in_background, wait_for
from downloads.youtube.client import VIDEOS_PER_CALL
from downloads.youtube.records import VideoDetails
from project.chunks import in_chunks
from project.database.bulk import upsert

# A fetch is judged by YouTube's count, so that must be from about when it begins.
RECENT = timedelta(hours=1)


def is_due(snapshot: Snapshot, now: datetime) -> bool:
    """Expiry blanks old details, and without the channel no comment would be the uploader's."""
    if not (snapshot.video_checked and snapshot.video.refreshed_at):
        return True
    is_recent = snapshot.counted_at and snapshot.counted_at >= now - RECENT
    return not (snapshot.has_begun or is_recent)


def look_up_for_fetch(use: ApiUse, due: Sequence[Snapshot]) -> dict[str, VideoDetails]:
    """Where one video of a batch has waited too long, so have the next. They share its request."""
    others: list[Snapshot] = []
    if any(each.video_checked for each in due):
        stale = Q(counted_at=None) | Q(counted_at__lt=clock.now() - RECENT)
        waiting = queue.being_fetched().filter(stale, video_checked=True, advanced_at=None)
        waiting = waiting.exclude(pk__in=[each.pk for each in due]).select_related("video")
        others += waiting.order_by("pk")[: VIDEOS_PER_CALL - len(due)]
    return look_up(use, [*due, *others], payer=due[0].pk)


def look_up(
    use: ApiUse, some: Sequence[Snapshot], payer: int | None = None
) -> dict[str, VideoDetails]:
    """Store and return the details of those videos that are public."""
    youtube_ids = [snapshot.video.youtube_id for snapshot in some]
    ask = use.client.charged_to(payer).videos
    calls = [in_background(ask, ids) for ids in in_chunks(youtube_ids, VIDEOS_PER_CALL)]
    wait_for(calls, use.check)
    found = {each.id: each for call in calls if not call.exception() for each in call.result()}
    with use.checkpoint() as state:
        public = [each for each in some if each.video.youtube_id in found]
        store_details(found, [each.video for each in public], state.now)
        store_counts(found, public, state.now)
    for call in calls:
        call.result()  # What the others brought is paid for, so it was stored first.
    return found


def store_details(found: dict[str, VideoDetails], videos: list[Video], now: datetime) -> None:
    for video in videos:
        for name in DETAILS:
            value = getattr(found[video.youtube_id], name)
            setattr(video, name, value[:255] if isinstance(value, str) else value)
        video.refreshed_at = now
    distinct = list(set(videos))
    upsert(Video, distinct, *DETAILS, "refreshed_at")
    _store_descriptions(found, distinct)


def _store_descriptions(found: dict[str, VideoDetails], videos: list[Video]) -> None:
    stored = {pk: (each.text, each.tags) for pk, each in Description.latest_of(videos).items()}
    Description.objects.bulk_create(
        Description(video=video, text=details.description, tags=details.tags)
        for video, details in ((each, found[each.youtube_id]) for each in videos)
        if stored.get(video.pk, ("", "")) != (details.description, details.tags)
    )


def store_counts(found: dict[str, VideoDetails], snapshots: list[Snapshot], now: datetime) -> None:
    """Call this after `store_details`, since it copies the counts from the videos' rows."""
    for snapshot in snapshots:
        details = found[snapshot.video.youtube_id]
        snapshot.youtube_count, snapshot.counted_at = details.comment_count, now
        # A stream can end at any moment, so its fetch asks again.
        snapshot.video_checked = not details.is_live
    count = Subquery(Video.objects.filter(pk=OuterRef("video")).values("comment_count"))
    for is_checked in (True, False):
        alike = [each.pk for each in snapshots if each.video_checked is is_checked]
        Snapshot.objects.filter(pk__in=alike).update(
            video_checked=is_checked, youtube_count=count, counted_at=now
        )
