"""Videos as one viewer may know them.

A stored title, its date and even the row itself would tell that someone has exported the video.
So templates get a VideoCard, which holds only what the viewer's own or shared exports show.
"""

import re
from dataclasses import dataclass
from datetime import datetime

from django.contrib.auth.models import User
from django.db.models import Exists, Max, OuterRef

from downloads.models import Video
from project.paging import PAGE_SIZE, Page, Pager
from social import queries
from social.lists import exports
from social.models import Like, VideoCounts

YOUTUBE_ID = "[A-Za-z0-9_-]{11}"
RANK = re.compile(rf"([0-9]{{1,9}})\.({YOUTUBE_ID})")


@dataclass(frozen=True)
class VideoCard:
    youtube_id: str
    likes: int = 0
    liked: bool = False
    title: str = ""
    channel: str = ""
    as_of: datetime | None = None

    @property
    def name(self) -> str:
        return self.title or self.youtube_id

    @property
    def url(self) -> str:
        return Video(youtube_id=self.youtube_id).url


def card(viewer: User, youtube_id: str) -> VideoCard:
    if not (video := Video.objects.filter(youtube_id=youtube_id).first()):
        return VideoCard(youtube_id)
    as_of = _fetch_times(viewer, [video.pk]).get(video.pk)
    return _card(video, as_of, queries.like_count(video), queries.has_liked(viewer, video))


def likes_of(viewer: User, video: Video) -> VideoCard:
    """Enough for its button. Whether the viewer may know its title is costly to find out."""
    return VideoCard(video.youtube_id, queries.like_count(video), queries.has_liked(viewer, video))


def cards(viewer: User, video_ids: list[int]) -> dict[int, VideoCard]:
    """By video id, in the order given."""
    liked = Exists(Like.objects.filter(user=viewer, video=OuterRef("pk")))
    videos = Video.objects.select_related("counts").annotate(liked=liked).in_bulk(video_ids)
    times = _fetch_times(viewer, video_ids)
    return {
        pk: _card(video, times.get(pk), _likes(video), video.liked)
        for pk in video_ids
        if (video := videos.get(pk))
    }


def most_liked(viewer: User, before: str) -> Page[VideoCard]:
    rank = RANK.fullmatch(before)
    key = (int(rank[1]), rank[2]) if rank else None
    rows = VideoCounts.objects.filter(likes__gt=0).values_list("pk", "likes", "video__youtube_id")
    # Ties go by YouTube's id. Our own would tell which video was here before its first like.
    found = Pager(rows, ["-likes", "video__youtube_id"]).after(key, PAGE_SIZE + 1)
    shown = cards(viewer, [row[0] for row in found[:PAGE_SIZE]])
    has_more = len(found) > PAGE_SIZE
    following = {"before": "{1}.{2}".format(*found[PAGE_SIZE - 1])} if has_more else None
    return Page(list(shown.values()), not rank, following)


def _card(video: Video, as_of: datetime | None, likes: int, liked: bool) -> VideoCard:
    if not as_of:
        return VideoCard(video.youtube_id, likes, liked)
    return VideoCard(video.youtube_id, likes, liked, video.title, video.channel_title, as_of)


def _likes(video: Video) -> int:
    return video.counts.likes if hasattr(video, "counts") else 0


def _fetch_times(viewer: User, video_ids: list[int]) -> dict[int, datetime]:
    """When each video was last fetched, as far as the viewer may know."""
    tasks = exports.own_or_shared(viewer).filter(video__in=video_ids, snapshot__video_checked=True)
    excerpts = exports.in_batches(viewer).filter(video__in=video_ids)
    latest = Max("snapshot__started_at")
    times = [
        *tasks.values_list("video").annotate(at=latest),
        *excerpts.values_list("video").annotate(at=latest),
    ]
    return dict(sorted(times))  # Of a video's two times, the later one stays.
