"""A search for videos: what it has found, and the windows of time that it has yet to read.

YouTube ends a search after about 500 results, so a window that is full is cut into shorter ones.
Nothing here makes a call. Times are whole seconds since 1970, and both ends are inside a window.
"""

from dataclasses import asdict, dataclass, field
from enum import StrEnum
from itertools import pairwise
from math import ceil
from typing import Any, Self

from downloads.youtube.records import HANDFUL, SearchPage

PAGE_SIZE = 50
# Pages can be short, so either figure may be the sign of YouTube's cap.
FULL_RESULTS, FULL_PAGES = 450, 10
MOST_PAGES = 30
MOST_EMPTY_PAGES = 3  # In a row.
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
    empty_pages: int = 0
    restarts: int = 0
    oldest: list[int] = field(default_factory=list)  # The times of a handful of its results.

    def __contains__(self, time: int) -> bool:
        return (self.start or 0) <= time <= (self.end or time)

    @property
    def is_full(self) -> bool:
        return self.results >= FULL_RESULTS or self.pages >= FULL_PAGES

    def turn_page(self, page: SearchPage) -> bool:
        """Return whether there is more to ask for."""
        size = len(page.hits)
        follows_full_page, self.last_size = self.last_size >= PAGE_SIZE - HANDFUL, size
        self.calls += 1
        self.results += size
        self.pages += bool(size)
        times = filter(self.__contains__, (time for _, time in page.hits))
        self.oldest = sorted([*self.oldest, *times])[:HANDFUL]
        self.empty_pages = 0 if size else self.empty_pages + 1
        if not (size or page.next_token) and follows_full_page and not self.is_full:
            return True  # Such a page has come before the real end, so it is asked for again.
        goes_round = page.next_token == self.token or self.pages >= MOST_PAGES
        self.token = page.next_token
        return bool(self.token) and not goes_round and self.empty_pages < MOST_EMPTY_PAGES

    def begin_again(self) -> bool:
        """Forget a token that is refused. Return whether the window is worth another try now."""
        self.calls += 1
        self.token, self.results, self.pages, self.last_size = "", 0, 0, 0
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
    def stopped_at_most(self) -> bool:
        return any(each.has(Outcome.STOPPED) for each in self.runs)

    def begin(self, start: int | None, end: int | None, order: str, now: int) -> None:
        """Open the part of the period that no earlier run could see, if there is one."""
        if self.runs:
            start = max(start or 0, self.runs[-1].began_at - OVERLAP)
        if not (start and end) or start <= end:
            self.runs.append(Run(now, now, [Window(start, end, order)]))

    def take(self, page: SearchPage, now: int, wanted: int) -> None:
        """Take the next page of `window`, until this run has added `wanted` videos."""
        run, window, known = self.runs[-1], self.window, set(self.ids)
        assert window
        times = dict(page.hits)
        new = [id for id, time in times.items() if id not in known and time in run.windows[0]]
        taken = new[: wanted - run.added]
        self.ids += taken
        self.times += map(times.__getitem__, taken)
        run.added, run.read_at = run.added + len(taken), now
        is_at_its_end = not window.turn_page(page) and taken == new
        if is_at_its_end and not window.is_full:
            window.close(Outcome.WHOLE)
        elif is_at_its_end and run.added < wanted:
            self._cut(window, wanted)
        if run.added >= wanted:
            self.stop()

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
