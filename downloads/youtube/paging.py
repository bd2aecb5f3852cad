"""Follows a video's page tokens around the API's traps, and keeps the threads that are wanted."""

from collections import deque
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, NamedTuple

from downloads.youtube.client import COMMENTS_PER_PAGE, Client
from downloads.youtube.errors import TokenRefused, TokenStuck
from downloads.youtube.records import HANDFUL, Thread, is_far_short
from downloads.youtube.scope import Scope

MOST_RESTARTS = 10
MOST_FUTILE_RESTARTS = 2
MOST_EMPTY_PAGES = 10  # In a row.
# Further on than this, starting again costs more units than waiting for a stuck token does.
CHEAP_RESTART_PAGES = 20
# Pages that were handed out but may not be stored yet.
LOOKAHEAD = 5


class Gap(StrEnum):
    """Why comments may be missing."""

    TOKEN_REFUSED = "token_refused"
    THREADS_LOOPED = "threads_looped"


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
    empty_in_a_row: int = 0
    # These four are of the pages since the last restart.
    met_empty_page: bool = False  # Where threads were due.
    met_short_page: bool = False  # Beside a full one, and although it was asked for again.
    page_size: int = COMMENTS_PER_PAGE  # Of the latest.
    listed: int = 0  # Their threads, and the replies that those count.
    is_second_reading: bool = False  # The first ended far below YouTube's count.
    reached_cutoff: bool = False  # What was wanted ended before the video did.
    reading: dict[str, Any] = field(default_factory=dict)  # What a layer's filter has found.
    is_at_end: bool = False  # The last page is stored.

    @property
    def is_suspect(self) -> bool:
        return self.met_empty_page or self.met_short_page or self.is_second_reading

    def advanced(self, threads: list[Thread], token: str, *, was_empty: bool) -> "Cursor":
        page = self.page + 1
        smaller, larger = sorted((self.page_size, len(threads)))
        is_uneven = larger == COMMENTS_PER_PAGE and is_far_short(larger, smaller)
        return replace(
            self,
            token=token,
            page=page,
            furthest=max(page, self.furthest),
            futile_restarts=0 if page > self.furthest else self.futile_restarts,
            landmark=self.token if page.bit_count() == 1 else self.landmark,
            empty_in_a_row=self.empty_in_a_row + 1 if was_empty else 0,
            met_empty_page=self.met_empty_page or was_empty,
            met_short_page=self.met_short_page or bool(self.page and token and is_uneven),
            page_size=len(threads),
            listed=self.listed + sum(1 + each.reply_count for each in threads),
        )

    def restarted(self) -> "Cursor":
        return replace(
            self,
            token="",
            page=0,
            landmark="",
            empty_in_a_row=0,
            met_empty_page=False,
            met_short_page=False,
            page_size=COMMENTS_PER_PAGE,
            listed=0,
            restarts=self.restarts + 1,
            futile_restarts=self.futile_restarts + 1,
        )

    def for_second_reading(self) -> "Cursor":
        return replace(self.restarted(), is_second_reading=True, futile_restarts=0)

    @property
    def may_restart(self) -> bool:
        return self.restarts < MOST_RESTARTS and self.futile_restarts < MOST_FUTILE_RESTARTS


class FetchedPage(NamedTuple):
    """A page's threads, and where the fetch stands once they are stored."""

    threads: list[Thread]
    cursor: Cursor
    last: bool = False
    gap: Gap | None = None
    missing: tuple[str, ...] = ()  # Threads of an earlier copy that should have been on it.


@dataclass
class ThreadPaging:
    """Follows page tokens. If `patient`, a token stuck far into the video is a passing fault."""

    client: Client
    video_id: str
    scope: Scope
    cursor: Cursor
    youtube_count: int | None
    patient: bool

    def __post_init__(self) -> None:
        self.used_tokens = {self.cursor.landmark}

    def next_page(self) -> FetchedPage:
        token = self.cursor.token
        try:
            threads, next_token = self.client.threads(
                self.video_id,
                token,
                relevance=self.scope.relevance,
                replies=self.scope.replies,
                expected=self._may_have_more_than(0),
                usual_size=self.cursor.page_size,
            )
        except TokenRefused as error:
            is_far = self.cursor.page > CHEAP_RESTART_PAGES
            if isinstance(error, TokenStuck) and self.patient and is_far:
                raise
            return self._restart()
        self.used_tokens.add(token)
        was_empty = not threads and (bool(next_token) or self._may_have_more_than(HANDFUL))
        self.cursor = self.cursor.advanced(threads, next_token, was_empty=was_empty)
        if next_token and next_token in self.used_tokens:
            return FetchedPage(threads, self.cursor, last=True, gap=Gap.THREADS_LOOPED)
        last = not next_token or self.cursor.empty_in_a_row >= MOST_EMPTY_PAGES
        return FetchedPage(threads, self.cursor, last)

    def _may_have_more_than(self, comments: int) -> bool:
        count = self.youtube_count
        return bool(self.cursor.furthest) or count is None or count > comments

    def _restart(self) -> FetchedPage:
        if not self.cursor.may_restart:
            return FetchedPage([], self.cursor, last=True, gap=Gap.TOKEN_REFUSED)
        self.cursor = self.cursor.restarted()
        self.used_tokens.clear()
        return FetchedPage([], self.cursor)


StoredIds = Callable[[Collection[str]], set[str]]


class ScopeFilter:
    def __init__(self, scope: Scope, cursor: Cursor, stored: StoredIds) -> None:
        self.scope = scope
        self.stored = stored
        self.counted = cursor.counted
        self.top = cursor.top
        self.recent_ids: deque[set[str]] = deque(maxlen=LOOKAHEAD)

    @property
    def may_end_early(self) -> bool:
        """If so, only the filter can tell whether another page is needed."""
        return self.scope.has_cutoff

    def apply(self, page: FetchedPage) -> FetchedPage:
        """Keep the new threads that are in scope. A page in which the scope ends is the last."""
        threads, enough = self.unseen(page.threads), False
        # The very first thread may be a pinned one of any age, so it proves nothing.
        in_order = page.threads[1:] if page.cursor.page == 1 else page.threads
        if since := self.scope.since:
            threads = [thread for thread in threads if thread.comment.published_at >= since]
            enough = bool(in_order) and in_order[-1].comment.published_at < since
        if self.scope.newest and threads:
            threads = self._count_newest(threads, page, _pinned_out_of_order(page, in_order))
            enough = enough or self.counted == self.scope.newest
        cursor = replace(page.cursor, counted=self.counted, top=self.top, reached_cutoff=enough)
        return FetchedPage(threads, cursor, page.last or enough, None if enough else page.gap)

    def unseen(self, threads: list[Thread]) -> list[Thread]:
        by_id = {thread.comment.id: thread for thread in threads}
        new = by_id.keys() - self.stored(by_id).union(*self.recent_ids)
        self.recent_ids.append(new)
        return [thread for id_, thread in by_id.items() if id_ in new]

    def _count_newest(
        self, threads: list[Thread], page: FetchedPage, pin: Thread | None
    ) -> list[Thread]:
        top = self.top = self.top or max(map(_time, threads))
        if page.cursor.restarts:
            # What was posted since the start would take the places of threads still to come.
            threads = [thread for thread in threads if _time(thread) <= top]
        room = (self.scope.newest or 0) - self.counted
        by_time = sorted((each for each in threads if each is not pin), key=_time, reverse=True)
        taken = by_time[:room]
        self.counted += len(taken)
        # The pin is kept, uncounted, while later pages may still reach back to its time.
        return [*taken, pin] if pin and pin in threads and len(taken) < room else taken


def _pinned_out_of_order(page: FetchedPage, in_order: list[Thread]) -> Thread | None:
    """Return the first thread if it is pinned there, and its true place is on a later page."""
    if len(in_order) == len(page.threads) or page.last:
        return None
    first = page.threads[0]
    return first if not in_order or _time(first) < _time(in_order[-1]) else None


def _time(thread: Thread) -> float:
    return thread.comment.published_at.timestamp()
