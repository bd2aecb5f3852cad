"""A watch's check: it reads the lists and the counts, and sums up once its videos are fetched."""

from datetime import datetime
from math import inf
from typing import Any

from downloads import clock, limits, notices, queue
from downloads.comments.selection import Selection
from downloads.links import Kind
from downloads.models import DownloadTask, Excerpt, Status, Watch
from downloads.queue import Lease
from downloads.reasons import LASTING, Reason
from downloads.slices import lookups
from downloads.slices.api_use import ApiUse
from downloads.slices.expand import Expansion, expand
from downloads.slices.sources.reader import Listed
from downloads.youtube.client import VIDEOS_PER_CALL


class Check(Expansion):
    """A check looks the videos up first, and queues only those that need a fetch."""

    def __init__(self, use: ApiUse, batch: DownloadTask) -> None:
        super().__init__(use, batch)
        # When the videos of the lists that it has read were published, until it has read all.
        self.times: dict[str, float] = batch.cursor.get("times", {})
        self.unlisted: list[str] = batch.cursor.get("unlisted", [])

    def _cursor(self) -> dict[str, Any]:
        times = self.times if self.link < len(self.links) else {}
        return super()._cursor() | {"times": times, "unlisted": self.unlisted}

    def _end_list(self, listed: Listed) -> None:
        self.times |= listed.times
        super()._end_list(listed)

    def _meet_limit(self) -> None:
        """A check goes on with the videos that links name, and the newest of all its lists."""
        named = {link.value: inf for link in self.links}
        times = self.times | named
        self.to_queue.sort(key=lambda youtube_id: times.get(youtube_id, 0), reverse=True)
        del self.to_queue[limits.VIDEOS_PER_BATCH :]
        if all(reason != Reason.LIST_TOO_LONG for _, reason in self.batch.unread_lists):
            lists = [link for link in self.links[: self.link + 1] if link.kind != Kind.VIDEO]
            self.batch.unread_lists.append(
                [(lists or self.links)[-1].url, Reason.LIST_TOO_LONG.value]
            )

    def _has_room(self) -> bool:
        return True  # A watch's tasks do not count against what its owner may queue.

    @property
    def _lacks_name(self) -> bool:
        """A title expires like any API data, and a watch outlives it."""
        title = self.batch.title
        return not (title and clock.now() < title.half_life_at)

    def _keep_reading(self, now: datetime) -> None:
        if self.link == len(self.links):
            self._handle_unlisted(sorted(self._known().difference(self.to_queue)), now)
        super()._keep_reading(now)

    def _handle_unlisted(self, unlisted: list[str], now: datetime) -> None:
        if _why_unread(self.batch):  # They may well be in the part that was not read.
            self.to_queue += unlisted
        else:
            self.unlisted = queue.drop_unlisted(self.batch.watch, unlisted, now)
            self.to_queue += self.unlisted

    def _queue_some(self) -> None:
        some, self.to_queue = self.to_queue[:VIDEOS_PER_CALL], self.to_queue[VIDEOS_PER_CALL:]
        found = self._details_of(some)
        with self.use.checkpoint() as state:
            videos, public = self._store_details(some, found, state.now)
            left = [each for each in public if each.youtube_id in self.unlisted]
            watch = Watch.objects.get(task=self.batch)  # Its owner may have looked meanwhile.
            watch.task = self.batch
            queue.stop_checking(watch, left, state.now)
            listed = [each for each in videos if each not in left]
            to_fetch = queue.queue_fetches(watch, listed, set(public), state.now)
            lookups.store_counts(found, to_fetch, state.now)
            self._save()

    def _look_up_some(self) -> None:
        with self.use.checkpoint() as state:
            self.batch.expanded = True
            queue.note_listed(self.batch.watch, state.now)
            self._save()


def advance(lease: Lease) -> None:
    """A check writes no file. It also posts a digest as it begins, in case the last did not end."""
    batch = lease.task
    if not batch.needs_api:
        selection = Selection.of(batch, batch.conditions)
        reason = _reason(batch, selection.excerpts)
        _post_digest(lease, selection, reason)
        lease.succeed(batch, "", [], reason)
        return
    if not batch.cursor:
        _post_digest(lease, Selection.of(batch, batch.conditions))
    expand(lease, Check)


def _post_digest(lease: Lease, selection: Selection, reason: str = "") -> None:
    """A second call is harmless, since it finds nothing more to mail."""
    batch = lease.task
    digest = notices.digest_of(batch.watch, selection)
    with lease.fenced() as state:
        queue.plan_renewal(batch.watch, state.now)
        notices.post_digest(batch.watch, digest, reason)


def _reason(batch: DownloadTask, excerpts: list[Excerpt]) -> str:
    """Return the gravest thing that the check could not read. The copies shown may be whole."""
    tasks = list(batch.tasks.only("batch", "video", "status", "reason"))
    unread = _why_unread(batch)
    closed = [each for each in unread if each in LASTING]
    if len(closed) == len(batch.links) or (unread and not tasks):
        return unread[0]
    if tasks and all(each.status != Status.SUCCESS for each in tasks):
        return (len(tasks) == 1 and tasks[0].reason) or Reason.NO_VIDEOS
    if batch.unread_lists:
        return Reason.LIST_UNREAD if unread else Reason.LIST_TOO_LONG
    never_open = {each.video_id for each in excerpts if each.has_nothing_to_give}
    due = (e for e in tasks if e.video_id not in never_open and e.reason != Reason.NOT_LISTED)
    if any(each.status != Status.SUCCESS or each.reason for each in due):
        return Reason.VIDEOS_MISSING
    return Reason.LINKS_LEFT_OUT if batch.lost_links else ""


def _why_unread(batch: DownloadTask) -> list[str]:
    """Return the reason for each list that YouTube would not give."""
    return [reason for _, reason in batch.unread_lists if reason != Reason.LIST_TOO_LONG]
