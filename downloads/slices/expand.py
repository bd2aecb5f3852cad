"""A batch's first step: read its lists, queue a task for each video, and look the videos up."""

from contextlib import suppress
from datetime import datetime
from functools import cached_property
from itertools import takewhile
from typing import Any

from downloads import limits, queue
from downloads.links import Kind
from downloads.models import DownloadTask, Snapshot, Video
from downloads.queue import Lease
from downloads.slices import lookups
from downloads.slices.api_use import ApiUse
from downloads.slices.sources import reader_for
from downloads.slices.sources.reader import Listed, Reader
from downloads.youtube.client import VIDEOS_PER_CALL
from downloads.youtube.errors import SearchesEnded, Unavailable, Unexpected
from downloads.youtube.records import VideoDetails
from project.chunks import in_chunks
from project.database.bulk import let_others_write

VIDEOS_PER_STEP = 4 * VIDEOS_PER_CALL  # Each step holds the queue's lock.


class TooManyVideos(Exception):
    pass


class Expansion:
    """Every step ends in a checkpoint. Tasks wait until all lists fit, or searches end."""

    def __init__(self, use: ApiUse, batch: DownloadTask) -> None:
        self.use = use
        self.batch = batch
        self.links = batch.sources
        self.link: int = batch.cursor.get("link", len(self.links) if batch.chosen else 0)
        self.place: dict[str, Any] = batch.cursor.get("listing", {})  # In the current link's list.
        self.is_title_due: bool = batch.cursor.get("is_title_due", False)
        self.to_queue: list[str] = batch.cursor.get("to_queue", list(batch.chosen))
        self.looked_up: int = batch.cursor.get("looked_up", 0)
        self._unticked = set(batch.unticked)

    def step(self) -> None:
        if self.is_title_due:
            self._ask_for_title()
        elif self.link < len(self.links):
            self._read_some()
        else:
            self._go_on()

    def _go_on(self) -> None:
        if self.to_queue:
            self._queue_some()
        else:
            self._look_up_some()

    @cached_property
    def reader(self) -> Reader:
        return reader_for(self.links[self.link], self.use, self.place, self.to_queue)

    def _read_some(self) -> None:
        """It makes one call at most, so a kill repeats no more."""
        title = ""
        if self.links[self.link].kind == Kind.VIDEO:
            self._take_named_videos()
        else:
            title = self._read_list()
        self.to_queue = self._wanted(self.to_queue)
        if len(self.to_queue) > limits.VIDEOS_PER_BATCH:
            self._meet_limit()
        if not self._has_room():
            raise TooManyVideos
        with self.use.checkpoint() as state:
            self._keep_title(title, state.now)
            self._keep_reading(state.now)

    def _keep_reading(self, now: datetime) -> None:
        self._save()

    def _read_list(self) -> str:
        """Return the batch's title, if that came along."""
        reader, is_first = self.reader, not self.link
        try:
            listed = reader.read()
        except SearchesEnded:
            self._use_meanwhile(self._wanted([*self.to_queue, *reader.certain]))
            raise
        if is_first and reader.lacks_title:
            self.is_title_due = self._lacks_name and not self.batch.label
        if reader.is_too_long:
            self._meet_limit()
        self.place = {} if listed else reader.place
        if listed:
            self._end_list(listed)
        return reader.title if is_first else ""

    def _end_list(self, listed: Listed) -> None:
        if listed.gap:
            self.batch.unread_lists.append([self.reader.link.url, str(listed.gap)])
        del self.reader
        self.to_queue += listed.times
        self.link += 1

    def _take_named_videos(self) -> None:
        """One that YouTube does not know has no date. It stays, and the file says it is missing."""
        links = takewhile(lambda each: each.kind == Kind.VIDEO, self.links[self.link :])
        named, scope, found = [each.value for each in links], self.batch.video_scope, {}
        if scope.has_period:
            found = self._details_of(named := named[:VIDEOS_PER_CALL])
        self.to_queue += [e for e in named if e not in found or scope.covers(found[e].published_at)]
        self.link += len(named)

    def _details_of(self, youtube_ids: list[str]) -> dict[str, VideoDetails]:
        return {each.id: each for each in self.use.call(self.use.client.videos, youtube_ids)}

    def _store_details(
        self, youtube_ids: list[str], found: dict[str, VideoDetails], now: datetime
    ) -> tuple[list[Video], list[Video]]:
        """Return the videos, and those of them that are public."""
        videos = queue.videos_named(youtube_ids)
        public = [each for each in videos if each.youtube_id in found]
        lookups.store_details(found, public, now)
        if public and self.links[0].kind == Kind.VIDEO:
            self._keep_title(public[0].title, now)
        return videos, public

    def _wanted(self, youtube_ids: list[str]) -> list[str]:
        return [each for each in dict.fromkeys(youtube_ids) if each not in self._unticked]

    def _use_meanwhile(self, found: list[str]) -> None:
        """The end of the day's searches holds up no video that is found already."""
        known = self._known()
        new = [each for each in found if each not in known]
        if not queue.has_room(self.batch.user_id, len(new)):
            return
        for some in in_chunks(new, VIDEOS_PER_STEP):
            with self.use.checkpoint() as state:
                tasks = queue.add_videos(self.batch, some, state.now)
            unchecked = [e.snapshot for e in tasks if e.snapshot and not e.snapshot.video_checked]
            with suppress(Unavailable, Unexpected):
                lookups.look_up(self.use, unchecked)

    def _meet_limit(self) -> None:
        raise TooManyVideos

    def _has_room(self) -> bool:
        """A retry reads lists again whose videos have their tasks."""
        return queue.has_room(self.batch.user_id, len(set(self.to_queue) - self._known()))

    def _known(self) -> set[str]:
        return set(self.batch.tasks.values_list("video__youtube_id", flat=True))

    @property
    def _lacks_name(self) -> bool:
        return not self.batch.title_id

    def _ask_for_title(self) -> None:
        """A channel's title comes with its uploads, but a playlist's costs a unit."""
        title = self.use.call(self.use.client.playlist_title, self.links[0].value)
        self.is_title_due = False
        with self.use.checkpoint() as state:
            self._keep_title(title, state.now)
            self._save()

    def _keep_title(self, title: str, now: datetime) -> None:
        if title and self._lacks_name:
            self.batch.keep_title(title, now)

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
            "listing": self.place,
            "is_title_due": self.is_title_due,
            "to_queue": self.to_queue,
            "looked_up": self.looked_up,
        }

    def _save(self) -> None:
        self.batch.cursor = self._cursor()
        self.batch.save(update_fields=[*self.batch.unread(), "stored_searches"])
        self.use.lease.note_progress(self.batch)


def expand(lease: Lease, kind: type[Expansion] = Expansion) -> None:
    with ApiUse(lease) as use:
        expansion = kind(use, lease.task)
        expansion.step()
        while not (lease.task.expanded or use.should_wind_up()):
            expansion.step()
