"""Reads a playlist, or the playlists that hold a channel's uploads."""

from dataclasses import dataclass, field
from typing import Any

from downloads import limits
from downloads.links import Link, Tab
from downloads.models.video_scope import LONG_VIDEOS
from downloads.reasons import Reason
from downloads.slices.api_use import ApiUse
from downloads.slices.sources.reader import Listed, Reader
from downloads.youtube.errors import Unavailable
from downloads.youtube.records import HANDFUL, PlaylistPage

MOST_RESTARTS = 2
BELIEVABLY_HIDDEN = 1 / 20
MOST_UPLOADS = 20_000  # YouTube lists no more of a channel.
# The API does not document these lists. Their ids go on like that of the channel's uploads.
TAB_PLAYLISTS = {LONG_VIDEOS: "UULF", Tab.SHORTS: "UUSH", Tab.STREAMS: "UULV"}


@dataclass
class Place:
    """How far the current playlist has been read."""

    playlist_id: str = ""
    token: str = ""
    pages: int = 0
    total: int = 0  # By YouTube's count, like the next.
    unread: int = 0
    restarts: int = 0
    outside_period: int = 0
    times: dict[str, float] = field(default_factory=dict)  # Each video's time of publishing.
    order: list[str] = field(default_factory=list)  # MySQL does not keep a JSON object's order.
    # For several tabs of a channel: the playlists to come, and the videos of those before.
    next_ids: list[str] = field(default_factory=list)
    earlier: dict[str, float] = field(default_factory=dict)

    @property
    def seen(self) -> int:
        return len(self.order) + self.outside_period


class PlaylistReader(Reader):
    def __init__(self, link: Link, use: ApiUse, place: dict[str, Any]) -> None:
        super().__init__(link, use)
        self.at = Place(**place)
        if not link.is_channel:
            self.at.playlist_id = link.value

    @property
    def place(self) -> dict[str, Any]:
        return vars(self.at)

    def _read(self) -> Listed | None:
        at, client = self.at, self.use.client
        if not at.playlist_id:
            self._look_up_channel()
            return None
        page = self.use.call(client.playlist_page, at.playlist_id, at.token)
        self.lacks_title = not (self.link.is_channel or at.token or at.restarts)
        self._take(page)
        return self._go_on(page)

    def _look_up_channel(self) -> None:
        link, at = self.link, self.at
        found = self.use.call(self.use.client.uploads, link.kind.value, link.name)
        self.title = found.title
        if tabs := [link.tab] if link.tab else list(self.scope.video_kinds):
            ids = [TAB_PLAYLISTS[each] + found.playlist_id.removeprefix("UU") for each in tabs]
            at.playlist_id, *at.next_ids = ids
        else:  # The channel's count is of all its videos.
            at.playlist_id, at.total = found.playlist_id, found.video_count

    @property
    def _wanted(self) -> int | None:
        """Return how many of the newest videos to take, or None for all."""
        return limits.VIDEOS_PER_BATCH if self.is_too_long else self.scope.newest_videos

    def _check_length(self) -> None:
        """A list's count tells from its first page that it is too long, less what may be hidden."""
        counted = 0 if self.scope.has_period else self.at.total * (1 - BELIEVABLY_HIDDEN)
        length = max(counted, len(self.at.order))
        self.is_too_long |= not self.scope.newest_videos and length > limits.VIDEOS_PER_BATCH

    def _take(self, page: PlaylistPage) -> None:
        at = self.at
        if not at.token:
            at.unread = at.total = page.total or at.total
        self._check_length()
        for entry in page.entries:
            if not self.scope.covers(entry.published_at):
                at.outside_period += 1
            elif entry.video_id not in at.times and (entry.available or not self._wanted):
                at.order.append(entry.video_id)
                time = entry.published_at.timestamp() if entry.published_at else 0
                at.times[entry.video_id] = time
        self._check_length()
        at.pages += 1
        at.unread -= len(page.entries)

    def _has_enough(self, page: PlaylistPage) -> bool:
        """A channel lists its newest first, though one may be out of place. A playlist need not."""
        last = [each.published_at for each in page.entries if each.published_at][-HANDFUL:]
        is_past_period = len(last) == HANDFUL and all(map(self.scope.is_too_old, last))
        has_all_wanted = bool(self._wanted and len(self.at.order) >= self._wanted)
        return self.link.is_channel and (is_past_period or has_all_wanted)

    def _go_on(self, page: PlaylistPage) -> Listed | None:
        at = self.at
        if at.unread > 0 and not page.entries:
            return self._read_again()
        if self._has_enough(page):
            return self._end()
        if not page.next_token:
            if MOST_UPLOADS * (1 - BELIEVABLY_HIDDEN) <= at.seen <= MOST_UPLOADS <= at.total:
                return self._end(Reason.LIST_CUT)
            return self._end_short() if at.unread > 0 else self._end()
        if page.next_token == at.token or self._goes_round:
            return self._end(Reason.LIST_CUT)
        at.token = page.next_token
        return None

    @property
    def _goes_round(self) -> bool:
        """Videos outside the period are only counted, so there the list's count shows a circle."""
        at = self.at
        outside = min(at.outside_period, at.total or MOST_UPLOADS)
        return at.pages > len(at.order) + outside / HANDFUL + 20

    def _end_short(self) -> Listed | None:
        """A list's count may include a few videos that YouTube hides."""
        at = self.at
        lacking = max(min(at.unread, at.total - at.seen), 0)
        if at.restarts and lacking <= max(HANDFUL, at.total * BELIEVABLY_HIDDEN):
            self.batch.videos_not_listed += lacking
            return self._end()
        return self._read_again()

    def _read_again(self) -> Listed | None:
        at = self.at
        if at.restarts >= MOST_RESTARTS:
            return self._end(Reason.LIST_CUT)
        at.token, at.pages, at.outside_period = "", 0, 0
        at.restarts += 1
        return None

    def _meet(self, refusal: Unavailable) -> Listed | None:
        """YouTube has no list of uploads for a channel or a tab without videos."""
        expects_videos = not self.link.is_channel or self.at.total or self.at.token
        is_empty = refusal.code == Reason.PLAYLIST_NOT_FOUND and not expects_videos
        return self._end("" if is_empty else refusal.code)

    def _end(self, gap: str = "") -> Listed | None:
        at = self.at
        times = at.earlier | {id: at.times[id] for id in at.order}
        if at.next_ids and not gap:
            following, *later = at.next_ids
            self.at = Place(following, next_ids=later, earlier=times)
            return None
        return Listed(_newest(times, self._wanted) if self._wanted or at.earlier else times, gap)


def _newest(times: dict[str, float], count: int | None) -> dict[str, float]:
    return {id: times[id] for id in sorted(times, key=times.__getitem__, reverse=True)[:count]}
