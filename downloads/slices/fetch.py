"""A slice that fetches: one video, or several small ones of a batch side by side.

Requests run on other threads. This one stores whatever has arrived in a single transaction,
so that many small videos share the cost of the lock and the fence. The next requests wait for
that commit, so tasks are ended and claimed in another, while those requests are under way.
"""

from collections import deque
from contextlib import suppress
from datetime import datetime
from queue import Empty, SimpleQueue

from downloads.comments.selection import Selection
from downloads.models import DownloadTask, Excerpt, Snapshot
from downloads.models.excerpt import so_far
from downloads.models.task import ROWS_ON_DEMAND
from downloads.queue import Interrupted, Lease, State, choose_bases
from downloads.slices import lookups, storing
from downloads.slices.api_use import ApiUse
from downloads.slices.layer_fetch import LayerFetch
from downloads.slices.removals import Removals
from downloads.slices.video_fetch import Prepared, VideoFetch
from downloads.youtube.background import CHECK_SECONDS, in_background
from downloads.youtube.errors import ApiError, OverBudget, Unavailable, VideoNotFound
from downloads.youtube.prefetching import (
    PAGES_PER_SLOT,
    Checkpoint,
    Lookahead,
    OneAtATime,
    Prefetcher,
)

# Tasks are claimed ahead, so many at a time, since a claim costs as much as a small video.
CLAIMED_AT_ONCE = 16
FEWEST_WAITING = 5  # These keep the network busy during the next claim.
# A commit takes no further page once it has so many, since every submit waits for its lock.
THREADS_PER_COMMIT = 100

Faults = dict[DownloadTask, BaseException]
News = tuple[VideoFetch, Checkpoint | BaseException | None]  # None: no more pages will come.


def fetch(lease: Lease) -> Faults:
    """Return the fault of each task that had one. Those and all unfinished tasks stay leased."""
    with ApiUse(lease) as use:
        fetching = Fetching(lease, use)
        try:
            fetching.run()
        finally:
            for prefetcher in fetching.active.values():
                prefetcher.close()
        return fetching.faults


def _fetch_of(task: DownloadTask, now: datetime, has_failed_before: bool) -> VideoFetch:
    kind = LayerFetch if task.snapshot and task.snapshot.base_id else VideoFetch
    return kind(task, now, has_failed_before=has_failed_before)


def _threads_in(news: list[News]) -> int:
    return sum(len(page.threads) for _, page in news if isinstance(page, Checkpoint))


class Fetching:
    def __init__(self, lease: Lease, use: ApiUse) -> None:
        self.lease = lease
        self.use = use
        self.waiting: deque[VideoFetch] = deque()
        self.active: dict[VideoFetch, Prefetcher] = {}
        self.at_end: list[VideoFetch] = []  # Refreshes that have yet to find their removals.
        self.fetched: list[VideoFetch] = []
        self.faults: Faults = {}
        self.lookahead = Lookahead()
        self.replying = OneAtATime()
        self.inbox: SimpleQueue[News] = SimpleQueue()
        self.has_turn = bool(lease.task.batch_id)  # To claim more videos of the same batch.

    def run(self) -> None:
        with self.use.checkpoint() as state:
            self._add_tasks([self.lease.task], state.now)
            self._claim_more(state, is_first=True)
        self._start_next()  # However short the slice, it gets somewhere.
        while self._start_more() or self.fetched or self.at_end:
            if self._should_exchange_tasks():
                self._exchange_tasks()
                self._start_more()
            removals = self._find_removals()  # They commit with the next page.
            if (news := self._wait_for_news()) or self.at_end or self._lost():
                self._commit(news, removals)

    def _should_wind_up(self) -> bool:
        return bool(self.faults) or self.use.should_wind_up()

    def _add_tasks(self, tasks: list[DownloadTask], now: datetime) -> None:
        sharing = DownloadTask.objects.filter(snapshot__in=[each.snapshot_id for each in tasks])
        troubled = set(sharing.exclude(last_error="").values_list("snapshot", flat=True))
        choose_bases(tasks, now)
        fetches = [_fetch_of(each, now, each.snapshot_id in troubled) for each in tasks]
        self.fetched += [each for each in fetches if each.snapshot.finished_at]
        unfinished = [each for each in fetches if not each.snapshot.finished_at]
        self.at_end += [each for each in unfinished if each.is_at_end]
        to_fetch = [each for each in unfinished if not each.is_at_end]
        self.waiting += to_fetch
        beginning = [each.snapshot for each in to_fetch if not each.snapshot.has_begun]
        Snapshot.objects.filter(pk__in=[each.pk for each in beginning]).update(started_at=now)
        for snapshot in beginning:
            snapshot.started_at = now

    def _runs_short(self) -> bool:
        return len(self.waiting) < FEWEST_WAITING

    def _should_claim(self) -> bool:
        return self.has_turn and self._runs_short() and not self.lease.should_wind_up()

    def _should_exchange_tasks(self) -> bool:
        """Fetched tasks wait for the next claim, since many end for about the cost of one."""
        should_end = bool(self.fetched) and (self._runs_short() or not self.active)
        return should_end or self._should_claim()

    def _exchange_tasks(self) -> None:
        results = self._results(self.fetched)
        with self.use.checkpoint() as state:
            self._release_lost()
            self.fetched = []
            # More are claimed before any is released, or the slot would be free for a moment.
            self._claim_more(state)
            self.lease.succeed_unwritten(state, results)

    def _claim_more(self, state: State, *, is_first: bool = False) -> None:
        if not self._should_claim():
            return
        more = self.lease.claim_more(
            state, CLAIMED_AT_ONCE, may_fetch=not self._should_wind_up(), is_first=is_first
        )
        self.has_turn = bool(more)
        self._add_tasks(more, state.now)

    def _start_more(self) -> bool:
        """Return whether any video is under way."""
        while self.waiting and len(self.active) < PAGES_PER_SLOT and not self._should_wind_up():
            self._start_next()
        return bool(self.active)

    def _start_next(self) -> None:
        if self.waiting and self.waiting[0].needs_look_up:
            self._look_up([each for each in self.waiting if each.needs_look_up])
        if self.waiting and not self.faults:
            video = self.waiting.popleft()
            client = self.use.client.charged_to(video.snapshot.pk)
            self.active[video] = video.prefetcher(
                client, self.lookahead, self.replying, self._should_wind_up
            )
            in_background(self._relay, video, self.active[video])

    def _look_up(self, videos: list[VideoFetch]) -> None:
        try:
            found = lookups.look_up_for_fetch(self.use, [each.snapshot for each in videos])
        except (ApiError, OverBudget) as error:
            self.faults[videos[0].task] = error
            return
        for video in videos:
            if details := found.get(video.snapshot.video.youtube_id):
                video.needs_look_up, video.is_live = False, details.is_live
            else:
                self._end(video, VideoNotFound())

    def _relay(self, video: VideoFetch, prefetcher: Prefetcher) -> None:
        try:
            for checkpoint in prefetcher.checkpoints():
                self.inbox.put((video, checkpoint))
        except BaseException as error:
            self.inbox.put((video, error))
        else:
            self.inbox.put((video, None))

    def _wait_for_news(self) -> list[News]:
        """Return early if there is something else to commit."""
        news: list[News] = []
        while self.active and not (news or self._should_exchange_tasks() or self._lost()):
            self.use.check()
            with suppress(Empty):
                arrived = [self.inbox.get(timeout=CHECK_SECONDS)]
                while not self.inbox.empty() and _threads_in(arrived) < THREADS_PER_COMMIT:
                    arrived.append(self.inbox.get())
                news = [each for each in arrived if each[0] in self.active]
        return news

    def _lost(self) -> list[VideoFetch]:
        videos = (*self.active, *self.waiting, *self.at_end, *self.fetched)
        return [each for each in videos if not self.lease.holds(each.task)]

    def _commit(self, news: list[News], removals: dict[VideoFetch, Removals]) -> None:
        pages = [
            (video, video.prepare(page)) for video, page in news if isinstance(page, Checkpoint)
        ]
        with self.use.checkpoint() as state:
            self._release_lost()
            for video in self.at_end:
                video.finish(removals[video], state.now)
            self.fetched, self.at_end = self.fetched + self.at_end, []
            self._store([each for each in pages if each[0] in self.active], state.now)
        for video, item in news:
            self._follow_up(video, item)

    def _find_removals(self) -> dict[VideoFetch, Removals]:
        found = {}
        for video in list(self.at_end):
            try:
                found[video] = video.find_removals(self.use)
            except (ApiError, OverBudget) as error:
                self._end(video, error)
        return found

    def _release_lost(self) -> None:
        for video in self._lost():
            self._stop(video)
            self.lease.hand_back(video.task)
        by_key = {video.snapshot.pk: video for video in (*self.active, *self.at_end)}
        closed = Snapshot.objects.filter(pk__in=by_key, finished_at__isnull=False)
        for pk in closed.values_list("pk", flat=True):  # It has run out of time.
            self._end(by_key[pk], Interrupted())

    def _store(self, pages: list[tuple[VideoFetch, Prepared]], now: datetime) -> None:
        added = storing.add(*(prepared.packed for _, prepared in pages))
        for (video, prepared), keys in zip(pages, added, strict=True):
            video.store(prepared, keys, now)
            page = prepared.page
            if page.threads or (page.cursor and page.cursor.page):
                self.lease.note_progress(video.task)
            if video.snapshot.finished_at:
                self.fetched.append(video)
            elif video.is_at_end:
                self.at_end.append(video)

    def _results(self, videos: list[VideoFetch]) -> dict[DownloadTask, Excerpt]:
        """Return excerpts for the tasks that need no file: a watch's, and a batch's small ones."""
        results = {}
        for video in videos:
            task, conditions = video.task, video.task.conditions
            selection = Selection(so_far([task], conditions.scope), conditions)
            if task.is_for_watch or (task.batch_id and selection.stored_rows <= ROWS_ON_DEMAND):
                [results[task]] = selection.excerpts
                results[task].row_count = selection.count()
        return results

    def _follow_up(self, video: VideoFetch, item: Checkpoint | BaseException | None) -> None:
        """Only once a page is committed may another be asked for."""
        if video not in self.active:
            return
        if isinstance(item, BaseException):
            self._end(video, item)
        elif item is None or item.last:
            self.active.pop(video).close()
        elif item.cursor:
            self.active[video].note_stored()

    def _end(self, video: VideoFetch, error: BaseException) -> None:
        """A fault that is final for one video stops no other."""
        self._stop(video)
        if isinstance(error, Unavailable):
            self.lease.fail(video.task, video.why_closed(error), str(error))
        else:
            self.faults[video.task] = error

    def _stop(self, video: VideoFetch) -> None:
        if prefetcher := self.active.pop(video, None):
            prefetcher.close()
        for videos in (self.waiting, self.at_end, self.fetched):
            with suppress(ValueError):
                videos.remove(video)
