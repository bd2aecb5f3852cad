"""Overlaps the three parts of a fetch: the threads, their replies, and the caller's storing."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from queue import SimpleQueue
from typing import NamedTuple

from downloads.youtube.background import ahead, in_background
from downloads.youtube.errors import ApiError, Closed, Unreachable
from downloads.youtube.paging import LOOKAHEAD, Cursor, FetchedPage, Gap, ScopeFilter, ThreadPaging
from downloads.youtube.records import Thread
from downloads.youtube.replies import Verdict, replies_of
from downloads.youtube.sharing import Lookahead, OneAtATime
from downloads.youtube.transport import CONNECTIONS

PARALLEL_REPLIES = CONNECTIONS - 1  # The next page of threads need not wait for them.
REPLY_BACKLOG = 32


class Checkpoint(NamedTuple):
    """Threads with all their replies. Without a cursor, they were saved from an unfinished page."""

    threads: list[Thread]
    cursor: Cursor | None = None
    last: bool = False
    gap: Gap | None = None
    threads_gone: int = 0  # When their replies were asked for.
    units_saved: int = 0
    short_threads: tuple[Thread, ...] = ()  # Those whose replies are missing.


# Given threads that are short, it tells by id the replies of those that need no request.
Recall = Callable[[list[Thread]], dict[str, Verdict]]


class _Pending(NamedTuple):
    page: FetchedPage
    replies: dict[str, Future[Verdict]]


class Prefetcher:
    """Yields a checkpoint for each page, in order, as far ahead of storing as `lookahead` allows.

    Once `wind_up` says so, no further page is begun and those under way are finished.
    """

    def __init__(
        self,
        paging: ThreadPaging,
        scope_filter: ScopeFilter,
        lookahead: Lookahead,
        replying: OneAtATime,
        *,
        recall: Recall,
        wind_up: Callable[[], bool],
        on_thread_end: Callable[[], None],
        skip_replies_on: tuple[type[ApiError], ...],
    ) -> None:
        self.paging = paging
        self.scope_filter = scope_filter
        self.lookahead = lookahead
        # These rely on threads being stored in order, so a half-read page's replies are lost when
        # quota ends. Videos take turns, so that this happens to only one of them.
        self.keeps_half_read_pages = not (paging.scope.relevance or paging.scope.newest)
        self.replying = OneAtATime() if self.keeps_half_read_pages else replying
        self.recall = recall
        self.wind_up = wind_up
        self.on_thread_end = on_thread_end
        self.skip_replies_on = skip_replies_on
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
        # With a cut-off, only the filter can tell whether another page is needed.
        pages = pages if self.paging.scope.has_cutoff else ahead(pages)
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

    def _request_replies(self, threads: list[Thread]) -> dict[str, Future[Verdict]]:
        short = [each for each in threads if each.is_short] if self.paging.scope.replies else []
        known = {id_: _settled(verdict) for id_, verdict in self.recall(short).items()}
        return {
            each.comment.id: known.get(each.comment.id) or self._request(each) for each in short
        }

    def _request(self, thread: Thread) -> Future[Verdict]:
        self._backlog.acquire()
        self.replying.enter(self)
        future = in_background(self._replies, thread)
        future.add_done_callback(lambda _: self.replying.leave(self))
        future.add_done_callback(lambda _: self._backlog.release())
        return future

    def _replies(self, thread: Thread) -> Verdict:
        try:
            with self._parallel:
                if self._halted.is_set():
                    raise Closed
                return replies_of(self.paging.client, self.paging.video_id, thread)
        except Unreachable:
            raise
        except self.skip_replies_on:
            return Verdict(thread.replies, incomplete=True)


def _settled(verdict: Verdict) -> Future[Verdict]:
    future: Future[Verdict] = Future()
    future.set_result(verdict)
    return future


def _first_error(pending: _Pending) -> BaseException | None:
    errors = [each.exception() for each in pending.replies.values()]  # It waits for them all.
    return next(filter(None, errors), None)


def _assemble(pending: _Pending) -> Checkpoint:
    """Join threads and replies, leaving out the threads whose replies did not come."""
    page, threads, short, gone, saved = pending.page, [], [], 0, 0
    for thread in page.threads:
        future = pending.replies.get(thread.comment.id)
        if not future:
            threads.append(thread)
        elif not future.exception():
            verdict = future.result()
            threads.append(thread.completed(verdict.replies))
            short += threads[-1:] * verdict.incomplete
            gone += verdict.seems_gone
            saved += verdict.units_saved
    return Checkpoint(threads, page.cursor, page.last, page.gap, gone, saved, tuple(short))
