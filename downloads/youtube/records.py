"""The API's JSON as plain values. A wrong shape raises one of `SHAPE_ERRORS`."""

import re
from datetime import UTC, datetime
from typing import Any, NamedTuple
from zlib import crc32

from django.utils.dateparse import parse_duration

Json = dict[str, Any]

SHAPE_ERRORS = (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError)
SURROGATE = re.compile("[\ud800-\udfff]")
PLACEHOLDER_TITLES = ("Private video", "Deleted video")

# YouTube's counts include comments that it hides, so what it gives may fall below them.
# So many may be hidden anywhere: all of a small video's comments, or a few on a page.
HANDFUL = 5
# Captured responses lack at most a fifth of what they count. In small numbers, a share says little.
BELIEVABLE_SHARE = 1 / 4
BELIEVABLE_NUMBER = 10


class Comment(NamedTuple):
    id: str
    parent_id: str  # "" at the top level
    author: str
    author_channel_id: str  # "" if absent
    text: str
    likes: int
    published_at: datetime  # UTC, in whole seconds
    updated_at: datetime
    has_image: bool
    read_at: datetime | None = None  # if it is from an earlier fetch


class Thread(NamedTuple):
    comment: Comment
    reply_count: int
    replies: list[Comment]
    inline_key: int | None = None  # tells which replies came with it, once it has got the others

    @property
    def is_short(self) -> bool:
        """A thread is short if it counts more replies than came with it."""
        return self.reply_count > len(self.replies)

    def completed(self, replies: list[Comment]) -> "Thread":
        return self._replace(replies=replies, inline_key=key_of(self.replies))


def key_of(replies: list[Comment]) -> int:
    """Return a checksum of the ids, whatever their order, that fits an integer column."""
    return crc32(" ".join(sorted(each.id for each in replies)).encode()) >> 1


class ThreadPage(NamedTuple):
    threads: list[Thread]
    next_token: str  # "" at the end


class ReplyPage(NamedTuple):
    comments: list[Comment]
    next_token: str


class Replies(NamedTuple):
    comments: list[Comment]
    incomplete: bool  # the pages were cut, or never reached an end


class VideoDetails(NamedTuple):
    id: str
    title: str
    channel_id: str
    channel_title: str
    comment_count: int | None  # YouTube's estimate, where it gives one
    is_live: bool = False  # a stream that is on, or still to come
    view_count: int | None = None
    published_at: datetime | None = None
    youtube_likes: int | None = None  # an uploader can hide them
    length_seconds: int | None = None  # a stream that has not ended has none
    description: str = ""
    tags: str = ""  # parted by commas, which no tag can hold


class Uploads(NamedTuple):
    playlist_id: str
    video_count: int  # 0 where the channel does not say
    title: str = ""  # of the channel


class PlaylistEntry(NamedTuple):
    video_id: str
    title: str
    published_at: datetime | None  # of the video, not of its joining the list
    available: bool


class PlaylistPage(NamedTuple):
    entries: list[PlaylistEntry]
    next_token: str
    total: int = 0  # of the whole list


class SearchPage(NamedTuple):
    hits: list[tuple[str, int]]  # each video's id, and the second in which it was published
    next_token: str


def thread_page(body: Json) -> ThreadPage:
    return ThreadPage([_thread(item) for item in items(body)], _next_token(body))


def reply_page(body: Json, parent_id: str) -> ReplyPage:
    return ReplyPage([_comment(item, parent_id) for item in items(body)], _next_token(body))


def playlist_page(body: Json) -> PlaylistPage:
    total = int(body.get("pageInfo", {}).get("totalResults", 0))
    return PlaylistPage([_entry(item) for item in items(body)], _next_token(body), total)


def search_page(body: Json) -> SearchPage:
    hits = [
        (_text(item["id"]["videoId"]), int(_time(item["snippet"]["publishedAt"]).timestamp()))
        for item in items(body)
        if "videoId" in item["id"]
    ]
    return SearchPage(hits, _next_token(body))


def videos(body: Json) -> list[VideoDetails]:
    return [_video(item) for item in items(body)]


def upload_lists(body: Json) -> list[Uploads]:
    return [_uploads(item) for item in items(body)]


def ids(body: Json) -> set[str]:
    return {_text(item["id"]) for item in items(body)}


def first_title(body: Json) -> str:
    return next(map(_title, items(body)), "")


def items(body: Json) -> list[Json]:
    # An empty result may omit `items`, but just any object must not pass for the last page.
    is_listing = "pageInfo" in body or body.get("kind", "").endswith("ListResponse")
    found = body.get("items", [] if is_listing else None)
    if not isinstance(found, list):
        raise TypeError("the response has no list of items")
    return found


def _next_token(body: Json) -> str:
    return _text(body.get("nextPageToken") or "")


def _thread(item: Json) -> Thread:
    snippet = item["snippet"]
    comment = _comment(snippet["topLevelComment"], "")
    inline = item.get("replies")
    replies = _inline_replies(inline, comment.id) if inline else []
    return Thread(comment, int(snippet.get("totalReplyCount", 0)), replies)


def _inline_replies(inline: Json, parent_id: str) -> list[Comment]:
    # A reply that came twice would make a short thread look whole.
    unique = {item["id"]: item for item in inline.get("comments", ())}
    return [_comment(item, parent_id) for item in unique.values()]


def _comment(item: Json, parent_id: str) -> Comment:
    snippet = item["snippet"]
    channel = snippet.get("authorChannelId")
    published, updated = snippet["publishedAt"], snippet.get("updatedAt")
    published_at = _time(published)
    return Comment(
        _text(item["id"]),
        parent_id,
        _text(snippet.get("authorDisplayName") or ""),
        _text(channel.get("value") or "") if channel else "",
        _text(snippet.get("textOriginal") or snippet.get("textDisplay") or ""),
        int(snippet.get("likeCount", 0)),
        published_at,
        _time(updated) if updated and updated != published else published_at,
        bool(snippet.get("imageUrl")),
    )


def _video(item: Json) -> VideoDetails:
    snippet, statistics = item.get("snippet", {}), item.get("statistics", {})
    published = snippet.get("publishedAt")
    length = parse_duration(item.get("contentDetails", {}).get("duration") or "")
    return VideoDetails(
        id=_text(item["id"]),
        title=_title(item),
        channel_id=_text(snippet.get("channelId") or ""),
        channel_title=_text(snippet.get("channelTitle") or ""),
        comment_count=_number(statistics.get("commentCount")),
        is_live=snippet.get("liveBroadcastContent") in ("live", "upcoming"),
        view_count=_number(statistics.get("viewCount")),
        youtube_likes=_number(statistics.get("likeCount")),
        published_at=_time(published) if published else None,
        length_seconds=int(length.total_seconds()) if length else None,
        description=_text(snippet.get("description") or ""),
        tags=_text(",".join(snippet.get("tags") or ())),
    )


def _uploads(item: Json) -> Uploads:
    playlist_id = _text(item["contentDetails"]["relatedPlaylists"]["uploads"])
    return Uploads(playlist_id, int(item.get("statistics", {}).get("videoCount", 0)), _title(item))


def _entry(item: Json) -> PlaylistEntry:
    snippet, details = item["snippet"], item.get("contentDetails", {})
    title = _title(item)
    published = details.get("videoPublishedAt")
    return PlaylistEntry(
        video_id=_text(details.get("videoId") or snippet["resourceId"]["videoId"]),
        title=title,
        published_at=_time(published) if published else None,
        # Older responses name no owner even for public videos, so that alone is not enough.
        available="videoOwnerChannelId" in snippet or title not in PLACEHOLDER_TITLES,
    )


def _title(item: Json) -> str:
    return _text(item.get("snippet", {}).get("title") or "")


def _number(value: str | None) -> int | None:
    return None if value is None else int(value)


def _text(value: str) -> str:
    """JSON can carry half a surrogate pair, which databases refuse."""
    return value if value.isascii() else SURROGATE.sub("\ufffd", value)


def _time(value: str) -> datetime:
    moment = datetime.fromisoformat(value)
    if moment.tzinfo is UTC and not moment.microsecond:
        return moment
    return moment.replace(microsecond=0, tzinfo=moment.tzinfo or UTC).astimezone(UTC)


def is_far_short(counted: int | None, given: int) -> bool:
    if counted is None:
        return False
    return counted - given > max(BELIEVABLE_NUMBER, counted * BELIEVABLE_SHARE)
