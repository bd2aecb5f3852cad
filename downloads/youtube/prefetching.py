"""Overlaps the three parts of a fetch: the threads, their replies, and the caller's storing."""

import threading
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass
from queue import SimpleQueue
from typing import NamedTuple

from downloads.youtube import errors
from downloads.youtube.background import ahead, in_background
from downloads.youtube.client import Client
from downloads.youtube.paging import LOOKAHEAD, Cursor, FetchedPage, Gap, ScopeFilter, ThreadPaging
from downloads.youtube.records import Comment, Thread, is_far_short
from downloads.youtube.transport import CONNECTIONS

PARALLEL_REPLIES = CONNECTIONS - 1  # The next page of threads need not wait for them.
REPLY_BACKLOG = 32
# A small video's only page waits for its replies and its commit, so fewer leave connections idle.
PAGES_PER_SLOT = 12

REPLY_TRIES = 2


class Lookahead:
    """Bounds the pages that are asked for and not yet stored, for each video and for a slice.

    Those are what a kill makes the next slice pay for again.
    """

    def __init__(self) -> None:
        self._taken: Counter[object] = Counter()
        self._changed = threading.Condition()

    def take(self, taker: object, halted: threading.Event) -> bool:
        with self._changed:
            self._changed.wait_for(lambda: halted.is_set() or self._has_room_for(taker))
            if halted.is_set():
                return False
            self._taken[taker] += 1
            return True

    def _has_room_for(self, taker: object) -> bool:
        return self._taken[taker] < LOOKAHEAD and self._taken.total() < PAGES_PER_SLOT

    def give_back(self, taker: object, pages: int) -> None:
        """Give back at most the pages that the taker has, and wake any taker that was halted."""
        with self._changed:
            self._taken -= Counter({taker: pages})
            self._changed.notify_all()


class OneAtATime:
    """Lets one video at a time have requests under way, however many."""

    def __init__(self) -> None:
        self._inside: Counter[object] = Counter()
        self._changed = threading.Condition()

    def enter(self, video: object) -> None:
        with self._changed:
            self._changed.wait_for(lambda: self._inside.keys() <= {video})
            self._inside[video] += 1

    def leave(self, video: object) -> None:
        with self._changed:
            self._inside -= Counter([video])
            self._changed.notify_all()


class ThreadReplies(NamedTuple):
    """A thread's replies, compared with the number that the thread promises."""

    replies: list[Comment]
    incomplete: bool  # Too few for a normal shortfall.
    # It has just been deleted, or so it seems. That is believed of only a few threads in a video.
    seems_gone: bool = False
    units_saved: int = 0  # If they are known from an earlier fetch.


class Checkpoint(NamedTuple):
    """Threads with all their replies. Without a cursor, they were saved from an unfinished page."""

    threads: list[Thread]
    cursor: Cursor | None = None
    last: bool = False
    gap: Gap | None = None
    threads_gone: int = 0  # When their replies were asked for.
    units_saved: int = 0
    short_threads: tuple[Thread, ...] = ()  # Those whose replies are missing.
    missing: tuple[str, ...] = ()


# Given threads that are short, it tells by id the replies of those that need no request.
Recall = Callable[[list[Thread]], dict[str, ThreadReplies]]


class _Pending(NamedTuple):
    page: FetchedPage
    replies: dict[str, Future[ThreadReplies]]


@dataclass(eq=False)
class Prefetcher:
    """Yields a checkpoint for each page, in order, as far ahead of storing as `lookahead` allows.

    Once `wind_up` says so, no further page is begun and those under way are finished.
    """

    paging: ThreadPaging
    scope_filter: ScopeFilter
    lookahead: Lookahead
    replying: OneAtATime
    recall: Recall
    wind_up: Callable[[], bool]
    on_thread_end: Callable[[], None]
    skip_replies_on: tuple[type[errors.ApiError], ...]

    def __post_init__(self) -> None:
        # These rely on threads being stored in order, so a half-read page's replies are lost when
        # quota ends. Videos take turns, so that this happens to only one of them.
        self.keeps_half_read_pages = not (self.paging.scope.relevance or self.paging.scope.newest)
        if self.keeps_half_read_pages:
            self.replying = OneAtATime()
        self._pending: SimpleQueue[_Pending | BaseException | None] = SimpleQueue()
        self._backlog = threading.Semaphore(REPLY_BACKLOG)
        self._parallel = threading.Semaphore(PARALLEL_REPLIES)
        self._halted = threading.Event()

    def checkpoints(self) -> Iterator[Checkpoint]:
        in_background(self._queue_pages)
        while pending := self._pending.get():
            if isinstance(pending, BaseException):
                raise pending
            if error := _first_error(pending):
                yield from self._keep_paid_replies(pending)
                raise error
            yield _assemble(pending)

    def note_stored(self) -> None:
        self.lookahead.give_back(self, 1)

    def close(self) -> None:
        """Begin no further request. Any thread may call this."""
        self.paging.client.drop()
        self._halted.set()
        self.lookahead.give_back(self, LOOKAHEAD)

    def _keep_paid_replies(self, failed: _Pending) -> Iterator[Checkpoint]:
        """Keep the replies that were paid for. The next slice skips their threads."""
        self._halted.set()
        self.lookahead.give_back(self, 0)
        if not self.keeps_half_read_pages:
            return
        pending: _Pending | BaseException | None = failed
        while isinstance(pending, _Pending):
            yield _assemble(pending)._replace(cursor=None, last=False, gap=None)
            pending = self._pending.get()

    def _follow_tokens(self) -> Iterator[FetchedPage]:
        while self.lookahead.take(self, self._halted):
            yield (page := self.paging.next_page())
            if page.last or self.wind_up():
                return

    def _queue_pages(self) -> None:
        pages = self._follow_tokens()
        pages = pages if self.scope_filter.may_end_early else ahead(pages)
        try:
            for page in map(self.scope_filter.apply, pages):
                self._pending.put(_Pending(page, self._request_replies(page.threads)))
                if page.last:
                    break
        except BaseException as error:
            self._pending.put(error)
        finally:
            self._pending.put(None)
            self.on_thread_end()

    def _request_replies(self, threads: list[Thread]) -> dict[str, Future[ThreadReplies]]:
        short = [each for each in threads if each.is_short] if self.paging.scope.replies else []
        known = {id_: _settled(replies) for id_, replies in self.recall(short).items()}
        return {
            each.comment.id: known.get(each.comment.id) or self._request(each) for each in short
        }

    def _request(self, thread: Thread) -> Future[ThreadReplies]:
        self._backlog.acquire()
        self.replying.enter(self)
        future = in_background(self._replies, thread)
        future.add_done_callback(lambda _: self.replying.leave(self))
        future.add_done_callback(lambda _: self._backlog.release())
        return future

    def _replies(self, thread: Thread) -> ThreadReplies:
        try:
            with self._parallel:
                if self._halted.is_set():
                    raise errors.Closed
                return replies_of(self.paging.client, self.paging.video_id, thread)
        except errors.Unreachable:
            raise
        except self.skip_replies_on:
            return ThreadReplies(thread.replies, incomplete=True)


def _settled(replies: ThreadReplies) -> Future[ThreadReplies]:
    future: Future[ThreadReplies] = Future()
    future.set_result(replies)
    return future


def _first_error(pending: _Pending) -> BaseException | None:
    raised = [each.exception() for each in pending.replies.values()]  # It waits for them all.
    return next(filter(None, raised), None)


def _assemble(pending: _Pending) -> Checkpoint:
    """Join threads and replies, leaving out the threads whose replies did not come."""
    page, threads, short, gone, saved = pending.page, [], [], 0, 0
    for thread in page.threads:
        future = pending.replies.get(thread.comment.id)
        if not future:
            threads.append(thread)
        elif not future.exception():
            found = future.result()
            threads.append(thread.completed(found.replies))
            short += threads[-1:] * found.incomplete
            gone += found.seems_gone
            saved += found.units_saved
    ending = page.cursor, page.last, page.gap
    return Checkpoint(threads, *ending, gone, saved, tuple(short), page.missing)


def replies_of(client: Client, video_id: str, thread: Thread) -> ThreadReplies:
    found = {reply.id: reply for reply in thread.replies}
    for _ in range(REPLY_TRIES):
        try:
            given, was_cut = client.replies(thread.comment.id)
        except errors.ThreadDeleted:
            given, was_cut = [], False
        found.update((reply.id, reply) for reply in given)
        denies_inline_replies = bool(thread.replies) and not given
        if not (denies_inline_replies or is_far_short(thread.reply_count, len(found))):
            break
    counted = thread.reply_count
    is_short = is_far_short(counted, len(found)) or (was_cut and len(found) < counted)
    if is_short and not _is_gone(client, video_id, thread):
        return ThreadReplies(list(found.values()), incomplete=True)
    seems_gone = is_short or denies_inline_replies
    return ThreadReplies(list(found.values()), incomplete=False, seems_gone=seems_gone)


def _is_gone(client: Client, video_id: str, thread: Thread) -> bool:
    """All threads seem deleted once their video is, so the video must still be there."""
    try:
        return not client.has_thread(thread.comment.id) and bool(client.video(video_id))
    except (errors.Unavailable, errors.Unexpected):
        return False
