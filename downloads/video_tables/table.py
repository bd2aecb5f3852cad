"""Sorts and pages a table of videos, as the page's address asks."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property
from operator import itemgetter
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

from django.core.paginator import Paginator
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from downloads.search.folding import fold
from project.paging import Page

VIDEOS_PER_PAGE = 50

R = TypeVar("R")


class SortKey(NamedTuple):
    label: object
    key: Callable[[Any], Any]  # It is given a row.
    is_largest_first: bool = True


TITLE = SortKey(_("Video"), lambda row: fold(row.excerpt.video.name), is_largest_first=False)
DATE = SortKey(_("Date"), lambda row: row.excerpt.video.published_at)
VIEWS = SortKey(_("Views"), lambda row: row.excerpt.video.view_count)


class Heading(NamedTuple):
    name: str
    label: object
    sort: str  # What a click on it asks for.
    direction: str  # As `aria-sort` has it, if the list is sorted by this column.


class VideoTable(ABC, Generic[R]):
    FILTERS: ClassVar[tuple[str, ...]]  # The names of its parameters.

    data: QueryDict

    @property
    @abstractmethod
    def columns(self) -> dict[str, SortKey]: ...

    @property
    @abstractmethod
    def found(self) -> list[R]:
        """Return the rows that pass the filters."""

    @cached_property
    def params(self) -> dict[str, str]:
        names = (*self.FILTERS, "video_sort", "page")
        return {name: str(self.data[name]) for name in names if self.data.get(name)}

    @property
    def headings(self) -> list[Heading]:
        sort, found = self.params.get("video_sort"), []
        for name, column in self.columns.items():
            direction = {name: "ascending", f"-{name}": "descending"}.get(sort or "", "")
            goes_down = direction == "ascending" if direction else column.is_largest_first
            found.append(Heading(name, column.label, "-" * goes_down + name, direction))
        return found

    @cached_property
    def page(self) -> Page[R]:
        page = Paginator(self._sorted(self.found), VIDEOS_PER_PAGE).get_page(self.data.get("page"))
        following = {"page": page.number + 1} if page.has_next() else None
        previous = {"page": page.number - 1} if page.has_previous() else None
        return Page(list(page), not previous, following, previous)

    @property
    def sorted_by(self) -> SortKey | None:
        return self.columns.get(self.params.get("video_sort", "").removeprefix("-"))

    def _sorted(self, rows: list[R]) -> list[R]:
        """Rows without a value go last, whichever way it sorts."""
        if not (column := self.sorted_by):
            return rows
        descends = self.params["video_sort"].startswith("-")
        keyed = [(column.key(row), row) for row in rows]
        known = [each for each in keyed if each[0] is not None]
        unknown = [each for each in keyed if each[0] is None]
        return [row for _key, row in sorted(known, key=itemgetter(0), reverse=descends) + unknown]
