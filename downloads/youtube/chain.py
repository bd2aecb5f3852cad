"""Follows a video's chain of thread pages, one request at a time, around the API's traps."""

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
    """A page's threads, and where the fetch stands once they are stored."""

    threads: list[Thread]
    cursor: Cursor
    last: bool = False
    gap: Gap | None = None


class Chain:
    def __init__(self, client: Client, video_id: str, scope: Scope, cursor: Cursor) -> None:
        self.client = client
        self.video_id = video_id
        self.scope = scope
        self.cursor = cursor
        self.used_tokens = {cursor.landmark}

    def step(self) -> Step:
        token = self.cursor.token
        try:
            page = self.client.threads(
                self.video_id, token, relevance=self.scope.relevance, replies=self.scope.replies
            )
        except TokenRefused:
            return self._restart()
        self.used_tokens.add(token)
        self.cursor = self.cursor.advanced(page.next_token)
        gap = self._gap(page, token)
        return Step(page.threads, self.cursor, not page.next_token or bool(gap), gap)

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
