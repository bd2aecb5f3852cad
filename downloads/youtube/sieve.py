"""Picks, from each page, the threads that are new and in scope."""

from collections import deque
from collections.abc import Callable, Collection
from dataclasses import replace

from downloads.youtube.chain import LOOKAHEAD, Cursor, Step
from downloads.youtube.records import Thread
from downloads.youtube.scope import Scope

StoredIds = Callable[[Collection[str]], set[str]]


class Sieve:
    def __init__(self, scope: Scope, cursor: Cursor, stored: StoredIds) -> None:
        self.scope = scope
        self.stored = stored
        self.counted = cursor.counted
        self.top = cursor.top
        self.recent_ids: deque[set[str]] = deque(maxlen=LOOKAHEAD)

    def sift(self, step: Step) -> Step:
        """The step with only those threads. It becomes the last one if the scope ends in it."""
        threads, enough = self._unseen(step.threads), False
        # The very first thread may be a pinned one of any age, so it proves nothing.
        in_order = step.threads[1:] if step.cursor.page == 1 else step.threads
        if since := self.scope.since:
            threads = [thread for thread in threads if thread.comment.published_at >= since]
            enough = bool(in_order) and in_order[-1].comment.published_at < since
        if self.scope.newest and threads:
            threads = self._count_newest(threads, step, _stray_pin(step, in_order))
            enough = enough or self.counted == self.scope.newest
        cursor = replace(step.cursor, counted=self.counted, top=self.top)
        return Step(threads, cursor, step.last or enough, None if enough else step.gap)

    def _unseen(self, threads: list[Thread]) -> list[Thread]:
        by_id = {thread.comment.id: thread for thread in threads}
        new = by_id.keys() - self.stored(by_id).union(*self.recent_ids)
        self.recent_ids.append(new)
        return [thread for id_, thread in by_id.items() if id_ in new]

    def _count_newest(self, threads: list[Thread], step: Step, pin: Thread | None) -> list[Thread]:
        top = self.top = self.top or max(map(_time, threads))
        if step.cursor.restarts:
            # What was posted since the start would take the places of threads still to come.
            threads = [thread for thread in threads if _time(thread) <= top]
        room = (self.scope.newest or 0) - self.counted
        by_time = sorted((each for each in threads if each is not pin), key=_time, reverse=True)
        taken = by_time[:room]
        self.counted += len(taken)
        # The pin is kept, uncounted, while later pages may still reach back to its time.
        return [*taken, pin] if pin and pin in threads and len(taken) < room else taken


def _stray_pin(step: Step, in_order: list[Thread]) -> Thread | None:
    """The first thread, if its true place is on a later page."""
    if len(in_order) == len(step.threads) or step.last:
        return None
    first = step.threads[0]
    return first if not in_order or _time(first) < _time(in_order[-1]) else None


def _time(thread: Thread) -> float:
    return thread.comment.published_at.timestamp()
