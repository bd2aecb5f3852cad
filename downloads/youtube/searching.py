"""A search for videos: what it has found, and the windows of time that it has yet to read.

YouTube ends a search after about 500 results, so a window that is full is cut into shorter ones.
Nothing here makes a call. Times are whole seconds since 1970, and both ends are inside a window.
"""

from dataclasses import asdict, dataclass, field
from enum import Enum, StrEnum, auto
from itertools import pairwise
from math import ceil
from typing import Any, Self

from downloads.youtube.records import HANDFUL, SearchPage

PAGE_SIZE = 50
# Pages can be short, so either figure may be the sign of YouTube's cap.
FULL_RESULTS, FULL_PAGES = 450, 10
MOST_PAGES = 30
MOST_MISSES = 3
MOST_RESTARTS = 2
# Each window costs up to one call more than its videos need, and one that is full costs ten.
VIDEOS_PER_WINDOW = 200
MOST_WINDOWS = 12  # Of one cut. They hold more videos than a download may have.
BY_DATE = "date"
YOUTUBE_BEGAN = 1_104_537_600
# A new video takes a while to appear in searches.
OVERLAP = 24 * 60 * 60


class Outcome(StrEnum):
    OPEN = "open"
    WHOLE = "whole"
    CUT = "cut"  # It was full, and other windows take over its time.
    FULL = "full"  # It was too short to be cut.
    STOPPED = "stopped"  # The search had as many videos as were wanted.


class Turn(Enum):
    MORE = auto()
    END = auto()
    STUCK = auto()  # Its tokens promise more, and do not give it.


@dataclass
class Window:
    start: int | None
    end: int | None
    order: str
    outcome: str = Outcome.OPEN
    calls: int = 0
    results: int = 0  # Repeats count too, as they do towards YouTube's cap.
    pages: int = 0
    token: str = ""
    last_size: int = 0
    misses: int = 0  # Calls in a row that got no further.
    restarts: int = 0
    oldest: list[int] = field(default_factory=list)  # The times of a handful of its results.

    def __contains__(self, time: int) -> bool:
        return (self.start or 0) <= time <= (self.end or time)

    @property
    def is_full(self) -> bool:
        return self.results >= FULL_RESULTS or self.pages >= FULL_PAGES

    @property
    def ended_on_empty_page(self) -> bool:
        return self.outcome == Outcome.WHOLE and bool(self.pages and self.misses)

    @property
    def _last_page_was_full(self) -> bool:
        return self.last_size >= PAGE_SIZE - HANDFUL

    def turn_page(self, page: SearchPage, *, doubts_an_end: bool) -> Turn:
        """An empty page has come before the real end, so it is asked for again."""
        self.calls += 1
        is_same_page = bool(self.token) and page.next_token == self.token
        self.token = page.next_token or self.token
        if page.hits and not is_same_page:
            self._count(page)
            return Turn.MORE if page.next_token and self.pages < MOST_PAGES else Turn.END
        self.misses += 1
        tries = MOST_MISSES if page.next_token or self._last_page_was_full else 1 + doubts_an_end
        if self.is_full or self.misses >= tries:
            is_stuck = is_same_page or (page.next_token and self._last_page_was_full)
            return Turn.STUCK if is_stuck and not self.is_full else Turn.END
        return Turn.MORE

    def _count(self, page: SearchPage) -> None:
        self.pages += 1 + self.misses  # An empty page may count towards the cap too.
        self.misses, self.last_size = 0, len(page.hits)
        self.results += len(page.hits)
        times = (time for _, time in page.hits if time in self)
        self.oldest = sorted([*self.oldest, *times])[:HANDFUL]

    def begin_again(self) -> bool:
        """Forget a token that leads nowhere. Return whether another try is worth it now."""
        self.token, self.results, self.pages, self.last_size, self.misses = "", 0, 0, 0, 0
        self.restarts = (self.restarts + 1) % (MOST_RESTARTS + 1)
        return bool(self.restarts)

    def close(self, outcome: Outcome) -> None:
        self.outcome, self.token, self.oldest = outcome, "", []


@dataclass
class Run:
    """The first reading of a search, or one by a refresh or a watch for what has come since."""

    began_at: int
    read_at: int  # The time of its latest call.
    windows: list[Window]
    added: int = 0

    @property
    def open_windows(self) -> list[Window]:
        return [each for each in self.windows if each.outcome == Outcome.OPEN]

    def has(self, outcome: Outcome) -> bool:
        return any(each.outcome == outcome for each in self.windows)


@dataclass
class Search:
    """It only grows. The videos are in the order in which they were found, which is their rank."""

    ids: list[str] = field(default_factory=list)
    times: list[int] = field(default_factory=list)  # When each was published.
    runs: list[Run] = field(default_factory=list)

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        runs = [
            Run(**run | {"windows": [Window(**each) for each in run["windows"]]})
            for run in data["runs"]
        ]
        return cls(list(data["ids"]), list(data["times"]), runs)

    def to_json(self) -> dict[str, Any]:
        return {"ids": self.ids, "times": self.times, "runs": list(map(asdict, self.runs))}

    @property
    def window(self) -> Window | None:
        """Windows take turns, so a search that stops at its maximum covers the whole period."""
        open_windows = self.runs[-1].open_windows if self.runs else []
        return min(open_windows, key=lambda each: each.pages, default=None)

    @property
    def found(self) -> int:
        return sum(each.added for each in self.runs)

    def without_videos(self) -> Self:
        """Return what may be kept after expiry. No search can go on from it."""
        return type(self)(runs=self.runs)

    @property
    def is_cut_short(self) -> bool:
        return bool(self.window) or any(each.has(Outcome.FULL) for each in self.runs)

    @property
    def stopped_at_most(self) -> bool:
        return any(each.has(Outcome.STOPPED) for each in self.runs)

    def begin(self, start: int | None, end: int | None, order: str, now: int) -> None:
        """Open the part of the period that no earlier run could see, if there is one."""
        if self.runs:
            start = max(start or 0, self.runs[-1].began_at - OVERLAP)
        if not (start and end) or start <= end:
            self.runs.append(Run(now, now, [Window(start, end, order)]))

    def take(self, page: SearchPage, now: int, wanted: int) -> bool:
        """Take the next page of `window`, up to `wanted` videos. Return False if it is stuck."""
        run, window, known = self.runs[-1], self.window, set(self.ids)
        assert window
        turn = window.turn_page(page, doubts_an_end=self._doubts_an_end_of(window))
        times = dict(page.hits)
        new = [id for id, time in times.items() if id not in known and time in run.windows[0]]
        taken = new[: wanted - run.added]
        self.ids += taken
        self.times += map(times.__getitem__, taken)
        run.added, run.read_at = run.added + len(taken), now
        is_at_its_end = turn == Turn.END and taken == new
        if is_at_its_end and not window.is_full:
            window.close(Outcome.WHOLE)
        elif is_at_its_end and run.added < wanted:
            self._cut(window, wanted)
        if run.added >= wanted:
            self.stop()
        return turn != Turn.STUCK or window.outcome != Outcome.OPEN

    def _doubts_an_end_of(self, window: Window) -> bool:
        """Calls are scarce, so an empty page is believed where it is no surprise."""
        if window.token:  # Once another window has really ended so, that is how they end.
            return not any(e.ended_on_empty_page for e in self.runs[-1].windows)
        return window is self.runs[0].windows[0] or any(each in window for each in self.times)

    def stop(self) -> None:
        for each in self.runs[-1].open_windows:
            each.close(Outcome.STOPPED)

    def _cut(self, window: Window, wanted: int) -> None:
        known = sorted(filter(window.__contains__, self.times))
        if len(known) < PAGE_SIZE:  # Its pages were full of repeats, or of other times.
            window.close(Outcome.WHOLE)
            return
        parts = self._parts_of(window, known, wanted)
        window.close(Outcome.CUT if parts else Outcome.FULL)
        self.runs[-1].windows += parts

    def _parts_of(self, window: Window, known: list[int], wanted: int) -> list[Window]:
        """The first cut keeps the order, so that the videos are the best of each part by it.

        A part that is full too is read by date. That wastes no call, however it is crowded.
        """
        run = self.runs[-1]
        start, end = window.start or YOUTUBE_BEGAN, min(window.end or run.read_at, run.read_at)
        if window.order == BY_DATE:
            reached = max(window.oldest, default=end)  # A few results may be out of place.
            return [Window(window.start, reached, BY_DATE)] if reached < end else []
        if window is not run.windows[0]:
            return [Window(window.start, window.end, BY_DATE)]
        count = min(ceil(wanted / VIDEOS_PER_WINDOW) + 1, MOST_WINDOWS)
        inner = [each for each in _cut_points(start, end, known, count) if start < each < end]
        return [
            Window(*ends, window.order) for ends in pairwise([window.start, *inner, window.end])
        ]


def _cut_points(start: int, end: int, known: list[int], count: int) -> list[int]:
    """Share out both the time and the known videos, since a ranking may favour some months."""
    even = [start + (end - start) * step // len(known) for step in range(len(known))]
    both = sorted(known + even)
    return sorted({both[len(both) * step // count] for step in range(1, count)})
