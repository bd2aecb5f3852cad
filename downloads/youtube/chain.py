"""Follows a video's chain of thread pages, one request at a time, around the API's traps."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import NamedTuple

from downloads.youtube.client import Client
from downloads.youtube.errors import TokenRefused, TokenStuck
from downloads.youtube.records import Thread
from downloads.youtube.scope import Scope

MOST_RESTARTS = 10
MOST_FUTILE_RESTARTS = 2
MOST_EMPTY_PAGES = 10  # In a row.
# Further on than this, starting again costs more units than waiting for a stuck token does.
CHEAP_RESTART_PAGES = 20
# YouTube also counts comments that it hides, so a video with this few may rightly give none.
HANDFUL = 5
# Pages that were handed out but may not be stored yet.
LOOKAHEAD = 5


class Gap(StrEnum):
    """Why comments may be missing."""

    TOKEN_REFUSED = "token_refused"
    THREADS_LOOPED = "threads_looped"
    REPLIES_MISSING = "replies_missing"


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
    met_empty_page: bool = False  # Where threads were due, and since the last restart.

    def advanced(self, token: str, *, was_empty: bool) -> "Cursor":
        page = self.page + 1
        return replace(
            self,
            token=token,
            page=page,
            furthest=max(page, self.furthest),
            futile_restarts=0 if page > self.furthest else self.futile_restarts,
            landmark=self.token if page.bit_count() == 1 else self.landmark,
            empty_in_a_row=self.empty_in_a_row + 1 if was_empty else 0,
            met_empty_page=self.met_empty_page or was_empty,
        )

    def restarted(self) -> "Cursor":
        return replace(
            self,
            token="",
            page=0,
            landmark="",
            empty_in_a_row=0,
            met_empty_page=False,
            restarts=self.restarts + 1,
            futile_restarts=self.futile_restarts + 1,
        )

    @property
    def may_restart(self) -> bool:
        return self.restarts < MOST_RESTARTS and self.futile_restarts < MOST_FUTILE_RESTARTS


class Step(NamedTuple):
    """A page's threads, and where the fetch stands once they are stored."""

    threads: list[Thread]
    cursor: Cursor
    last: bool = False
    gap: Gap | None = None


class Chain:
    """While it is `patient`, a token that is stuck far into the video counts as a passing fault."""

    def __init__(
        self,
        client: Client,
        video_id: str,
        scope: Scope,
        cursor: Cursor,
        *,
        youtube_count: int | None,
        patient: bool,
    ) -> None:
        self.client = client
        self.video_id = video_id
        self.scope = scope
        self.cursor = cursor
        self.youtube_count = youtube_count
        self.patient = patient
        self.used_tokens = {cursor.landmark}

    def step(self) -> Step:
        token = self.cursor.token
        try:
            threads, next_token = self.client.threads(
                self.video_id,
                token,
                relevance=self.scope.relevance,
                replies=self.scope.replies,
                expected=self._may_have_more_than(0),
            )
        except TokenRefused as error:
            is_far = self.cursor.page > CHEAP_RESTART_PAGES
            if isinstance(error, TokenStuck) and self.patient and is_far:
                raise
            return self._restart()
        self.used_tokens.add(token)
        was_empty = not threads and (bool(next_token) or self._may_have_more_than(HANDFUL))
        self.cursor = self.cursor.advanced(next_token, was_empty=was_empty)
        if next_token and next_token in self.used_tokens:
            return Step(threads, self.cursor, last=True, gap=Gap.THREADS_LOOPED)
        last = not next_token or self.cursor.empty_in_a_row >= MOST_EMPTY_PAGES
        return Step(threads, self.cursor, last)

    def _may_have_more_than(self, comments: int) -> bool:
        count = self.youtube_count
        return bool(self.cursor.furthest) or count is None or count > comments

    def _restart(self) -> Step:
        if not self.cursor.may_restart:
            return Step([], self.cursor, last=True, gap=Gap.TOKEN_REFUSED)
        self.cursor = self.cursor.restarted()
        self.used_tokens.clear()
        return Step([], self.cursor)
