"""A list to choose from: it reads the links and looks their videos up, and fetches no comment."""

from downloads.models import DownloadTask, Excerpt
from downloads.queue import Lease
from downloads.reasons import Reason
from downloads.slices.expand import Expansion, expand
from downloads.youtube.client import VIDEOS_PER_CALL


class VideoListing(Expansion):
    """Each video gets an excerpt in place of a task. `looked_up` counts those that have one."""

    def _use_meanwhile(self, found: list[str]) -> None:
        while self.looked_up < len(found):
            self._describe_some(found)

    def _has_room(self) -> bool:
        return True  # That is asked once the videos are chosen.

    def _wanted(self, youtube_ids: list[str]) -> list[str]:
        return list(dict.fromkeys(youtube_ids))  # What is unticked can be ticked again.

    def _go_on(self) -> None:
        if self.looked_up < len(self.to_queue):
            self._describe_some(self.to_queue)
            return
        with self.use.checkpoint():
            self.batch.expanded = True
            self._save()

    def _describe_some(self, found: list[str]) -> None:
        some = found[self.looked_up : self.looked_up + VIDEOS_PER_CALL]
        details = self._details_of(some)
        with self.use.checkpoint() as state:
            videos, public = self._store_details(some, details, state.now)
            self.batch.excerpts.filter(video__in=videos).delete()  # Of a run before a retry.
            Excerpt.objects.bulk_create(
                Excerpt(task=self.batch, video=each, shortfall=_shortfall(each in public))
                for each in videos
            )
            self.looked_up += len(some)
            self._save()


def _shortfall(is_public: bool) -> str:
    return Reason.NOT_FETCHED if is_public else Reason.VIDEO_NOT_FOUND


def advance(lease: Lease) -> None:
    listing = lease.task
    if listing.needs_api:
        expand(lease, VideoListing)
    if not listing.expanded:
        return
    stored = {each.video.youtube_id: each for each in listing.excerpts.select_related("video")}
    excerpts = [stored[each] for each in listing.cursor["to_queue"]]
    if listing.unread_lists and not excerpts:
        lease.fail(listing, listing.unread_lists[0][1])
    else:
        lease.succeed(listing, "", excerpts, _gap_of(listing))


def _gap_of(listing: DownloadTask) -> str:
    if listing.unread_lists:
        return Reason.LIST_UNREAD
    return Reason.LINKS_LEFT_OUT if listing.lost_links else ""
