"""Made-up videos, playlists and channels. Comments are computed on demand, so any size fits."""

import heapq
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, field
from datetime import UTC, datetime, timedelta
from functools import cached_property
from math import ceil
from zlib import crc32

from downloads.demo.standin import invent
from downloads.youtube.records import Comment, Thread

CHANNEL_ID = "UCmadeUpChannel000000000"
CHANNEL_TITLE = "A made-up channel"
PAGE_SIZE = 100
DEFAULT_THREADS = 10
DAY = 24 * 60 * 60


@dataclass(frozen=True)
class FakeVideo:
    """Threads are indexed from 0, the newest. Use `dataclasses.replace` for a changed copy."""

    id: str
    threads: int = -1  # by default one for each of `texts`, or else ten
    _: KW_ONLY
    title: str = "A made-up video"
    channel_id: str = CHANNEL_ID
    channel_title: str = CHANNEL_TITLE
    replies: Callable[[int], int] | None = None  # from a thread's index to its number of replies
    texts: Sequence[str] = field(default=(), repr=False)  # of the threads, repeated as needed
    reply_texts: Sequence[str] = field(default=invent.REPLIES, repr=False)
    newest: datetime = datetime(2025, 6, 1, 12, tzinfo=UTC)  # when thread 0 was written
    pinned: bool = False  # the oldest thread is the uploader's, and is served first
    uploader_writes_one_in: int = 23  # of the replies
    inline_replies: int = 5  # the most that come with their thread
    withheld_replies: int = 0  # counted in every thread that has replies, but never served
    deleted: Collection[int] = ()  # threads that are still listed, but gone when asked for
    broadcast: str = "none"  # or "live" or "upcoming", which close the comments
    comments_off: bool = False
    members_only: bool = False
    private: bool = False
    count_absent: bool = False  # of `commentCount`
    count_excess: int = 0
    relevance_limit: int = 1200
    published: datetime | None = None  # by default shortly before its first comment
    description: str = "This video and its comments are made up."
    tags: Sequence[str] = ()
    seconds: int = 570
    relevance: int = 0  # a search gives the lowest first, and by default goes by chance

    def __post_init__(self) -> None:
        if self.threads < 0:
            object.__setattr__(self, "threads", len(self.texts) or DEFAULT_THREADS)

    @property
    def indexes(self) -> Sequence[int]:
        """Return the indexes of the video's threads, newest first."""
        return range(self.threads)

    def truth(self) -> Iterator[Thread]:
        """Yield every thread, newest first, with all its replies, oldest first."""
        return map(self.thread, self.indexes)

    @cached_property
    def comment_count(self) -> int:
        """Count the threads and replies in `truth()`."""
        return len(self.indexes) + sum(map(self.reply_count, self.indexes))

    def fewest_units(self) -> int:
        """Return the least that a whole fetch costs: the video, and its thread and reply pages."""
        counts = filter(None, map(self.reply_count, self.indexes))
        short = (count for count in counts if count > self.inline_replies or self.withheld_replies)
        return 1 + _pages(len(self.indexes)) + sum(map(_pages, short))

    @cached_property
    def published_at(self) -> datetime:
        return self.published or self._thread_time(self.threads) - timedelta(minutes=5)

    @cached_property
    def tag(self) -> str:
        return invent.video_tag(self.id)

    @cached_property
    def most_relevant(self) -> list[int]:
        return heapq.nlargest(self.relevance_limit, self.indexes, key=self._relevance)

    def index_by_time(self, position: int) -> int:
        return self.indexes[position - 1 if self.pinned else position]

    def reply_count(self, index: int) -> int:
        if self.replies:
            return self.replies(index)
        return invent.reply_count(invent.roll(self._seed + 1, index))

    def thread(self, index: int, replies: Sequence[int] | None = None) -> Thread:
        """Return one thread, with the replies at the given places or else all of them."""
        comment, count = self._top_comment(index), self.reply_count(index)
        numbers = range(count) if replies is None else replies
        found = [self._reply(comment, index, n, count) for n in numbers if n < count]
        return Thread(comment, count and count + self.withheld_replies, found)

    @cached_property
    def _seed(self) -> int:
        return crc32(self.id.encode()) << 16

    def _is_pinned(self, index: int) -> bool:
        return self.pinned and index == self.threads - 1

    def _relevance(self, index: int) -> tuple[bool, int]:
        return self._is_pinned(index), invent.likes(invent.roll(self._seed, index))

    def _thread_time(self, index: int) -> datetime:
        # Most comments come soon after the upload. The last term keeps them all distinct.
        span = min(self.threads * DAY // 8, 365 * DAY)
        age = span * (1 - (1 - index / max(self.threads, 1)) ** 3)
        return self.newest - timedelta(seconds=int(age) + index)

    def _top_comment(self, index: int) -> Comment:
        dice = invent.roll(self._seed, index)
        text = self.texts[index % len(self.texts)] if self.texts else invent.remark(dice >> 40)
        id, time = invent.thread_id(self.tag, index), self._thread_time(index)
        return self._comment(id, "", text, time, dice, by_uploader=self._is_pinned(index))

    def _reply(self, parent: Comment, index: int, number: int, count: int) -> Comment:
        dice = invent.roll(self._seed + 2, index << 24 | number)
        text = self.reply_texts[(dice >> 40) % len(self.reply_texts)]
        gap = max(1, min(3600, 7 * DAY // count))
        time = parent.published_at + timedelta(seconds=1 + number * gap + dice % gap)
        id = invent.reply_id(parent.id, number)
        by_uploader = dice % self.uploader_writes_one_in == 0
        return self._comment(id, parent.id, text, time, dice, by_uploader=by_uploader)

    def _comment(
        self, id: str, parent_id: str, text: str, time: datetime, dice: int, *, by_uploader: bool
    ) -> Comment:
        if by_uploader:
            author, channel_id = self.channel_title, self.channel_id
        else:
            author, channel_id = invent.viewer(dice >> 20, crowd=20 + 3 * self.threads)
        edited = time + timedelta(seconds=30 + dice % 3000) if dice % 29 == 0 else time
        likes, has_image = invent.likes(dice), dice % 97 == 0
        return Comment(id, parent_id, author, channel_id, text, likes, time, edited, has_image)


def _pages(items: int) -> int:
    return max(1, ceil(items / PAGE_SIZE))


@dataclass(frozen=True)
class FakePlaylist:
    id: str
    videos: Sequence[FakeVideo] = ()
    title: str = "A made-up playlist"


@dataclass(frozen=True)
class FakeChannel:
    id: str = CHANNEL_ID
    videos: Sequence[FakeVideo] = ()  # served in this order, so put the newest first
    _: KW_ONLY
    title: str = CHANNEL_TITLE
    handle: str = ""  # without the "@"
    username: str = ""
    shorts: Sequence[FakeVideo] = ()  # those of its videos that are on this tab
    streams: Sequence[FakeVideo] = ()

    @property
    def uploads(self) -> FakePlaylist:
        return FakePlaylist(f"UU{self.id[2:]}", self.videos, f"Uploads from {self.title}")

    @property
    def lists(self) -> list[FakePlaylist]:
        """List the channel's uploads, and those of each tab. An empty list is not found."""
        shorts = FakePlaylist(f"UUSH{self.id[2:]}", self.shorts, "Short videos")
        streams = FakePlaylist(f"UULV{self.id[2:]}", self.streams, "Live streams")
        on_tabs = {each.id for each in (*self.shorts, *self.streams)}
        others = [each for each in self.videos if each.id not in on_tabs]
        long = FakePlaylist(f"UULF{self.id[2:]}", others, "Videos")
        return [each for each in (self.uploads, long, shorts, streams) if each.videos]
