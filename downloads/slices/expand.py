"""A batch's first step: read its lists, queue a task for each video, and look the videos up."""

from contextlib import suppress
from dataclasses import asdict, dataclass, field
from datetime import datetime
from typing import Any

from downloads import limits, queue
from downloads.links import Kind, Link, Tab
from downloads.models import DownloadTask, Snapshot
from downloads.queue import Lease
from downloads.reasons import Reason
from downloads.slices import lookups
from downloads.slices.api_use import ApiUse
from downloads.youtube.client import VIDEOS_PER_CALL
from downloads.youtube.errors import (
    OverBudget,
    QuotaExceeded,
    TokenRefused,
    Transient,
    Unavailable,
    Unexpected,
    Unreachable,
)
from downloads.youtube.records import HANDFUL, PlaylistPage
from project.database.bulk import let_others_write

MOST_RESTARTS = 2
VIDEOS_PER_STEP = 4 * VIDEOS_PER_CALL  # Each step holds the queue's lock.
BELIEVABLY_HIDDEN = 1 / 20
# The API does not document these lists. Their ids go on like that of the channel's uploads.
TAB_PLAYLISTS = {Tab.SHORTS: "UUSH", Tab.STREAMS: "UULV"}


class TooManyVideos(Exception):
    pass


@dataclass
class Listing:
    """How far the current list has been read."""

    playlist_id: str = ""
    token: str = ""
    pages: int = 0
    total: int = 0  # By YouTube's count, like the next.
    unread: int = 0
    restarts: int = 0
    times: dict[str, float] = field(default_factory=dict)  # Each video's time of publishing.
    order: list[str] = field(default_factory=list)  # MySQL does not keep a JSON object's order.


class Expansion:
    """Every step ends in a checkpoint. No task is queued until all lists fit the limits."""

    def __init__(self, use: ApiUse, batch: DownloadTask) -> None:
        self.use = use
        self.batch = batch
        self.links = batch.sources
        self.link: int = batch.cursor.get("link", 0)
        self.listing = Listing(**batch.cursor.get("listing", {}))
        self.to_queue: list[str] = batch.cursor.get("to_queue", [])
        self.looked_up: int = batch.cursor.get("looked_up", 0)
        self.title = ""

    def step(self) -> None:
        if self.link < len(self.links):
            self._read_links()
            with self.use.checkpoint() as state:
                self._keep_reading(state.now)
        elif self.to_queue:
            self._queue_some()
        else:
            self._look_up_some()

    def _keep_reading(self, now: datetime) -> None:
        self._keep_title(now)
        self._save()

    def _read_links(self) -> None:
        if self.links[self.link].kind != Kind.VIDEO:
            self._read_list(self.links[self.link])
        while self.link < len(self.links) and self.links[self.link].kind == Kind.VIDEO:
            self._end_link([self.links[self.link].value])
        self.to_queue = list(dict.fromkeys(self.to_queue))
        if len(self.to_queue) > limits.VIDEOS_PER_BATCH:
            self._meet_limit()
        if not self._has_room():
            raise TooManyVideos

    def _meet_limit(self) -> None:
        raise TooManyVideos

    @property
    def _is_too_long(self) -> bool:
        """A list's count tells from its first page that it is too long, less what may be hidden."""
        length = max(self.listing.total * (1 - BELIEVABLY_HIDDEN), len(self.listing.order))
        return not self.batch.newest_videos and length > limits.VIDEOS_PER_BATCH

    @property
    def _wanted(self) -> int | None:
        """Return how many of the current list's newest videos to take, or None for all."""
        return limits.VIDEOS_PER_BATCH if self._is_too_long else self.batch.newest_videos

    def _has_room(self) -> bool:
        """A retry reads lists again whose videos have their tasks."""
        return queue.has_room(self.batch.user_id, len(set(self.to_queue) - self._known()))

    def _known(self) -> set[str]:
        return set(self.batch.tasks.values_list("video__youtube_id", flat=True))

    def _read_list(self, link: Link) -> None:
        try:
            page = self._next_page(link)
        except Unavailable as error:
            self._end_list(link, "" if self._is_empty_channel(link, error) else error.code)
        except TokenRefused:
            self._read_again(link)
        except (Transient, Unexpected) as error:
            # One list must not cost the batch the others, once it has had its tries.
            has_tries_left = isinstance(error, Transient) and not queue.is_last_attempt(self.batch)
            if has_tries_left or isinstance(error, Unreachable):
                raise
            self._end_list(link, Reason.LIST_CUT)
        else:
            self._ask_for_title(link)
            self._take(link, page)

    def _is_empty_channel(self, link: Link, error: Unavailable) -> bool:
        """YouTube has no list of uploads for a channel or a tab without videos."""
        expects_videos = link.kind == Kind.PLAYLIST or self.listing.total or self.listing.token
        return error.code == Reason.PLAYLIST_NOT_FOUND and not expects_videos

    def _read_again(self, link: Link) -> None:
        listing = self.listing
        if listing.restarts >= MOST_RESTARTS:
            self._end_list(link, Reason.LIST_CUT)
        else:
            listing.token, listing.pages, listing.restarts = "", 0, listing.restarts + 1

    def _next_page(self, link: Link) -> PlaylistPage:
        client, listing = self.use.client, self.listing
        if link.kind == Kind.PLAYLIST:
            listing.playlist_id = link.value
        elif not listing.playlist_id:
            uploads, total, title = self.use.call(client.uploads, link.kind.value, link.name)
            self.title = "" if self.link else title
            if link.tab:  # The channel's count is of all its videos.
                listing.playlist_id = TAB_PLAYLISTS[link.tab] + uploads.removeprefix("UU")
            else:
                listing.playlist_id, listing.total = uploads, total
        return self.use.call(client.playlist_page, listing.playlist_id, listing.token)

    @property
    def _lacks_name(self) -> bool:
        return not self.batch.title_id

    def _ask_for_title(self, link: Link) -> None:
        """A channel's title comes with its uploads, but a playlist's costs a unit."""
        is_first_page = not (self.link or self.listing.token or self.listing.restarts)
        if (
            link.kind == Kind.PLAYLIST
            and is_first_page
            and self._lacks_name
            and not self.batch.label
        ):
            with suppress(OverBudget, QuotaExceeded):  # The page is paid for, and must be saved.
                self.title = self.use.call(self.use.client.playlist_title, link.value)

    def _keep_title(self, now: datetime) -> None:
        if self.title and self._lacks_name:
            self.batch.keep_title(self.title, now)

    def _take(self, link: Link, page: PlaylistPage) -> None:
        listing = self.listing
        if not listing.token:
            listing.unread = listing.total = page.total or listing.total
        wanted = self._wanted
        for entry in page.entries:
            if entry.video_id not in listing.times and (entry.available or not wanted):
                listing.order.append(entry.video_id)
                time = entry.published_at.timestamp() if entry.published_at else 0
                listing.times[entry.video_id] = time
        if self._is_too_long:
            self._meet_limit()
        # A channel lists its newest first. A playlist has any order, so it is read to its end.
        enough = wanted and link.kind != Kind.PLAYLIST and len(listing.order) >= wanted
        listing.pages += 1
        listing.unread -= len(page.entries)
        goes_on = page.next_token and not enough
        if listing.unread > 0 and not page.entries:
            self._read_again(link)
        elif listing.unread > 0 and not (goes_on or enough):
            self._end_short_list(link)
        elif not goes_on:
            self._end_list(link)
        elif page.next_token == listing.token or listing.pages > len(listing.order) + 20:
            self._end_list(link, Reason.LIST_CUT)  # Its tokens go round in a circle.
        else:
            listing.token = page.next_token

    def _end_short_list(self, link: Link) -> None:
        """A list's count may include a few videos that YouTube hides."""
        listing = self.listing
        lacking = max(min(listing.unread, listing.total - len(listing.order)), 0)
        if listing.restarts and lacking <= max(HANDFUL, listing.total * BELIEVABLY_HIDDEN):
            self.batch.videos_not_listed += lacking
            self._end_list(link)
        else:
            self._read_again(link)

    def _end_list(self, link: Link, reason: str = "") -> None:
        if reason:
            self.batch.unread_lists.append([link.url, str(reason)])
        found, wanted = self.listing.order, self._wanted
        if wanted:
            found = sorted(found, key=self.listing.times.__getitem__, reverse=True)[:wanted]
        self.listing = Listing()
        self._end_link(found)

    def _end_link(self, youtube_ids: list[str]) -> None:
        self.to_queue += youtube_ids
        self.link += 1

    def _queue_some(self) -> None:
        some, self.to_queue = self.to_queue[:VIDEOS_PER_STEP], self.to_queue[VIDEOS_PER_STEP:]
        with self.use.checkpoint() as state:
            queue.add_videos(self.batch, some, state.now)
            self._save()
        if self.to_queue:
            let_others_write()

    def _look_up_some(self) -> None:
        """Looking videos up together gives the batch its estimate, and saves each task a unit."""
        unchecked = Snapshot.objects.filter(
            tasks__batch=self.batch, video_checked=False, pk__gt=self.looked_up
        )
        some = list(unchecked.select_related("video").order_by("pk")[:VIDEOS_PER_STEP])
        missing = []
        with suppress(Unavailable, Unexpected):  # Each task will ask for itself.
            found = lookups.look_up(self.use, some)
            missing = [each for each in some if each.video.youtube_id not in found]
        with self.use.checkpoint() as state:
            self.use.lease.fail_missing(state, missing)
            self.looked_up = some[-1].pk if some else self.looked_up
            self.batch.expanded = len(some) < VIDEOS_PER_STEP
            self.batch.keep_first_videos_title()
            self._save()

    def _cursor(self) -> dict[str, Any]:
        return {
            "link": self.link,
            "listing": asdict(self.listing),
            "to_queue": self.to_queue,
            "looked_up": self.looked_up,
        }

    def _save(self) -> None:
        self.batch.cursor = self._cursor()
        self.batch.save(update_fields=["cursor", "expanded", "unread_lists", "videos_not_listed"])
        self.use.lease.note_progress(self.batch)


def expand(lease: Lease, kind: type[Expansion] = Expansion) -> None:
    with ApiUse(lease) as use:
        expansion = kind(use, lease.task)
        expansion.step()
        while not (lease.task.expanded or use.should_wind_up()):
            expansion.step()
