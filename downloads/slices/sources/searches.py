"""Reads a search. It goes on from what the download has on record, so no page is paid for twice."""

from datetime import datetime
from typing import Any

from downloads import clock, limits
from downloads.links import Link
from downloads.reasons import Reason
from downloads.slices.api_use import ApiUse
from downloads.slices.sources.reader import Listed, Reader
from downloads.youtube.errors import SearchesEnded
from downloads.youtube.searching import Outcome, Search, Window


class SearchReader(Reader):
    def __init__(self, link: Link, use: ApiUse, place: dict[str, Any], taken: list[str]) -> None:
        super().__init__(link, use)
        stored = self.batch.searches.get(link.value)
        self.search = stored if stored and len(stored.ids) == stored.found else Search()
        self.has_begun_run: bool = place.get("has_begun_run", False)
        self.taken = set(taken)

    @property
    def place(self) -> dict[str, Any]:
        return {"has_begun_run": self.has_begun_run}

    @property
    def certain(self) -> list[str]:
        return self.search.ids

    def read(self) -> Listed | None:
        try:
            listed = super().read()
        except SearchesEnded:
            if not self.batch.is_for_watch:
                raise
            listed = self._end(Reason.SEARCHES_ENDED)  # Its next check goes on from here.
        self.batch.stored_searches[self.link.value] = self.search.to_json()
        return listed

    @property
    def _owes_a_run(self) -> bool:
        """Only a refresh or a watch looks for videos that came after a finished search."""
        return not self.has_begun_run and (self.batch.refresh or not self.search.runs)

    def _read(self) -> Listed | None:
        search, scope = self.search, self.scope
        if self._owes_a_run and not search.window:
            period = scope.published_after, scope.published_before
            start, end = (_seconds(each) if each else None for each in period)
            search.begin(start, end, scope.search_order, _seconds(clock.now()))
            self.has_begun_run = True
        if (window := search.window) and not self._read_page(window):
            return self._read_again()
        return None if search.window or self._owes_a_run else self._end(self._gap)

    def _read_page(self, window: Window) -> bool:
        """Return False if the window is stuck."""
        search, scope = self.search, self.scope
        if (room := limits.VIDEOS_PER_BATCH - len(self.taken.union(search.ids))) <= 0:
            search.stop()
            return True
        params = scope.search_params(self.link.value) | {"order": window.order}
        page = self.use.search(params, window.start, window.end, window.token)
        wanted = min(scope.most_videos, search.runs[-1].added + room)
        return search.take(page, _seconds(clock.now()), wanted)

    @property
    def _gap(self) -> str:
        """Stopping at the maximum is what was asked for. Stopping short of it is not."""
        run = self.search.runs[-1]
        if run.has(Outcome.STOPPED) and run.added < self.scope.most_videos:
            return Reason.TOO_MANY_VIDEOS
        return Reason.LIST_CUT if run.has(Outcome.FULL) else ""

    def _read_again(self) -> Listed | None:
        window = self.search.window
        return None if window and window.begin_again() else self._end(Reason.LIST_CUT)

    def _end(self, gap: str = "") -> Listed:
        return Listed(dict(zip(self.search.ids, self.search.times, strict=True)), gap)


def _seconds(moment: datetime) -> int:
    return int(moment.timestamp())
