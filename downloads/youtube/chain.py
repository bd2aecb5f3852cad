"""Follows a video's chain of thread pages, one request at a time, around the API's traps."""

from collections import deque
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import NamedTuple

from downloads.youtube.client import Client
from downloads.youtube.errors import TokenRefused
from downloads.youtube.records import Thread, ThreadPage
from downloads.youtube.scope import Scope

MOST_RESTARTS = 10
MOST_FUTILE_RESTARTS = 2
# Pages that were handed out but may not be stored yet.
LOOKAHEAD = 5

StoredIds = Callable[[Collection[str]], set[str]]


class Gap(StrEnum):
    """Why comments may be missing."""

    TOKEN_REFUSED = "token_refused"
    THREADS_LOOPED = "threads_looped"
    REPLIES_MISSING = "replies_missing"
    ENDED_EARLY = "ended_early"


@dataclass(frozen=True)
class Cursor:
    """Where a fetch stands. Snapshots store it as JSON."""

    token: str = ""
    page: int = 0  # Pages since the last restart.
    furthest: int = 0
    restarts: int = 0
    futile_restarts: int = 0  # Restarts since the fetch last got further than before.
    landmark: str = ""  # An earlier token, which reveals a loop that spans several slices.
    counted: int = 0  # Threads that count towards `Scope.newest`.
    top: float | None = None  # The time of the newest thread when the fetch began.

    def advanced(self, token: str) -> "Cursor":
        page = self.page + 1
        return replace(
            self,
            token=token,
            page=page,
            furthest=max(page, self.furthest),
            futile_restarts=0 if page > self.furthest else self.futile_restarts,
            landmark=self.token if page.bit_count() == 1 else self.landmark,
        )

    def restarted(self) -> "Cursor":
        return replace(
            self,
            token="",
            page=0,
            landmark="",
            restarts=self.restarts + 1,
            futile_restarts=self.futile_restarts + 1,
        )

    @property
    def may_restart(self) -> bool:
        return self.restarts < MOST_RESTARTS and self.futile_restarts < MOST_FUTILE_RESTARTS


class Step(NamedTuple):
    """A page's new threads, and where the fetch stands once they are stored."""

    threads: list[Thread]
    cursor: Cursor
    last: bool = False
    gap: Gap | None = None


class Chain:
    def __init__(
        self, client: Client, video_id: str, scope: Scope, cursor: Cursor, stored: StoredIds
    ) -> None:
        self.client = client
        self.video_id = video_id
        self.scope = scope
        self.cursor = cursor
        self.stored = stored
        self.used_tokens = {cursor.landmark}
        self.recent_ids: deque[set[str]] = deque(maxlen=LOOKAHEAD)

    def step(self) -> Step:
        token = self.cursor.token
        try:
            page = self.client.threads(
                self.video_id, token, relevance=self.scope.relevance, replies=self.scope.replies
            )
        except TokenRefused:
            return self._restart()
        self.used_tokens.add(token)
        threads, enough = self._select(page)
        self.cursor = self.cursor.advanced(page.next_token)
        gap = None if enough else self._gap(page, token)
        return Step(threads, self.cursor, enough or not page.next_token or bool(gap), gap)

    def _restart(self) -> Step:
        if not self.cursor.may_restart:
            return Step([], self.cursor, last=True, gap=Gap.TOKEN_REFUSED)
        self.cursor = self.cursor.restarted()
        self.used_tokens.clear()
        return Step([], self.cursor)

    def _gap(self, page: ThreadPage, token: str) -> Gap | None:
        if page.next_token:
            return Gap.THREADS_LOOPED if page.next_token in self.used_tokens else None
        return Gap.ENDED_EARLY if token and not page.threads else None

    def _select(self, page: ThreadPage) -> tuple[list[Thread], bool]:
        """The page's new threads that are in scope, and whether the scope ends here."""
        threads, enough = self._unseen(page.threads), False
        # The very first thread may be a pinned one of any age, so it proves nothing.
        in_order = page.threads[1:] if self.cursor.page == 0 else page.threads
        if since := self.scope.since:
            threads = [thread for thread in threads if thread.comment.published_at >= since]
            enough = bool(in_order) and in_order[-1].comment.published_at < since
        if self.scope.newest and threads:
            threads = self._count_newest(threads, self.scope.newest, _stray_pin(page, in_order))
            enough = enough or self.cursor.counted == self.scope.newest
        return threads, enough

    def _unseen(self, threads: list[Thread]) -> list[Thread]:
        by_id = {thread.comment.id: thread for thread in threads}
        new = by_id.keys() - self.stored(by_id).union(*self.recent_ids)
        self.recent_ids.append(new)
        return [thread for id_, thread in by_id.items() if id_ in new]

    def _count_newest(self, threads: list[Thread], newest: int, pin: Thread | None) -> list[Thread]:
        top = self.cursor.top or max(map(_time, threads))
        if self.cursor.restarts:
            # What was posted since the start would take the places of threads still to come.
            threads = [thread for thread in threads if _time(thread) <= top]
        room = newest - self.cursor.counted
        taken = sorted((each for each in threads if each is not pin), key=_time, reverse=True)[
            :room
        ]
        self.cursor = replace(self.cursor, top=top, counted=self.cursor.counted + len(taken))
        # The pin is kept, uncounted, while later pages may still reach back to its time.
        return [*taken, pin] if pin and pin in threads and len(taken) < room else taken


def _stray_pin(page: ThreadPage, in_order: list[Thread]) -> Thread | None:
    """The first thread, if its true place is on a later page."""
    if len(in_order) == len(page.threads) or not page.next_token:
        return None
    first = page.threads[0]
    return first if not in_order or _time(first) < _time(in_order[-1]) else None


def _time(thread: Thread) -> float:
    return thread.comment.published_at.timestamp()
