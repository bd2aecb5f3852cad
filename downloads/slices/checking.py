"""A watch's check: its batch reads the lists and the counts, and after its videos sums up."""

from datetime import datetime

from downloads import clock, notices, queue
from downloads.exports.contents import Contents
from downloads.links import Kind
from downloads.models import Batch
from downloads.queue import Lease
from downloads.slices import lookups
from downloads.slices.expand import Expansion, expand
from downloads.youtube.client import VIDEOS_PER_CALL


class Check(Expansion):
    """It looks the videos up first, and queues only those that need it."""

    def _has_room(self) -> bool:
        return True  # A watch's tasks do not count against what its owner may queue.

    @property
    def _lacks_name(self) -> bool:
        """A title expires like any API data, and a watch outlives it."""
        title = self.batch.title
        return len(self.links) == 1 and not (title and clock.now() < title.half_life_at)

    def _keep_reading(self, now: datetime) -> None:
        if self.link == len(self.links):
            self._account_for(sorted(self._known().difference(self.to_queue)), now)
        super()._keep_reading(now)

    def _account_for(self, unlisted: list[str], now: datetime) -> None:
        if self.batch.unread_lists:  # They may well be in the part that was not read.
            self.to_queue += unlisted
        else:
            queue.stop_following(self.batch, unlisted, now)

    def _queue_some(self) -> None:
        some, self.to_queue = self.to_queue[:VIDEOS_PER_CALL], self.to_queue[VIDEOS_PER_CALL:]
        found = {each.id: each for each in self.use.call(self.use.client.videos, some)}
        with self.use.checkpoint() as state:
            videos = queue.videos_named(some)
            public = [each for each in videos if each.youtube_id in found]
            lookups.store_details(found, public, state.now)
            to_fetch = queue.follow(self.batch, videos, set(public), state.now)
            lookups.store_counts(found, to_fetch, state.now)
            if public and self.links[0].kind == Kind.VIDEO:
                self.title = public[0].title
                self._keep_title(state.now)
            self._save()

    def _look_up_some(self) -> None:
        with self.use.checkpoint() as state:
            self.batch.expanded = True
            queue.note_listed(self.batch, state.now)
            self._save()


def advance(lease: Lease[Batch]) -> None:
    """It has no file to write. It also sums up as it begins, in case the last check did not end."""
    batch = lease.work
    if not batch.needs_api:
        lease.succeed(batch, "", [], _sum_up(lease))
        return
    if not batch.cursor:
        _sum_up(lease)
    expand(lease, Check)


def _sum_up(lease: Lease[Batch]) -> str:
    """Return its shortfall. Run again, it finds nothing more to mail."""
    batch = lease.work
    contents = Contents.of(batch)
    digest = notices.digest_of(batch.watch, contents.selection)
    with lease.fenced() as state:
        queue.plan_renewal(batch, state.now)
        notices.post_digest(batch.watch, digest)
    return contents.shortfall
