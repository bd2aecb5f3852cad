"""What the API tells us, as plain values."""

from datetime import datetime
from typing import NamedTuple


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


class Thread(NamedTuple):
    comment: Comment
    reply_count: int
    replies: list[Comment]

    @property
    def is_short(self) -> bool:
        """Whether the thread has more replies than came with it."""
        return self.reply_count > len(self.replies)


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


class Uploads(NamedTuple):
    playlist_id: str
    video_count: int  # 0 where the channel does not say


class PlaylistEntry(NamedTuple):
    video_id: str
    title: str
    published_at: datetime | None  # of the video, not of its joining the list
    available: bool


class PlaylistPage(NamedTuple):
    entries: list[PlaylistEntry]
    next_token: str
    total: int = 0  # of the whole list
