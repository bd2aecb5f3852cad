"""A batch's list of videos. Each has its own figures, and none are added up."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any, NamedTuple

from django.core.paginator import Paginator
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from downloads.comments.forms import VideoSearchForm
from downloads.models import UNFINISHED, Batch, DownloadTask, Excerpt, Status
from downloads.search.folding import fold
from project.paging import Page

VIDEOS_PER_PAGE = 50
PARAMS = ("video_q", "video_sort", "page")


class Row(NamedTuple):
    excerpt: Excerpt
    task: DownloadTask | None  # A file of stored comments has no tasks.

    @property
    def comments(self) -> int | None:
        excerpt = self.excerpt
        if excerpt.snapshot and excerpt.row_count is None:
            return excerpt.snapshot.row_count
        return excerpt.row_count if excerpt.snapshot else None

    @property
    def read_at(self) -> datetime | None:
        return self.excerpt.snapshot.started_at if self.excerpt.snapshot else None

    @property
    def explanation(self) -> str:
        return (self.task or self.excerpt).explanation

    @property
    def outcome(self) -> tuple[bool, str, str]:
        """Sorted by it, whatever is not whole comes first."""
        return not self.excerpt.shortfall, self.task.status if self.task else "", self.explanation


class Column(NamedTuple):
    label: object
    key: Callable[[Row], Any]
    is_largest_first: bool = True


COLUMNS = {
    "title": Column(_("Video"), lambda row: fold(row.excerpt.video.name), is_largest_first=False),
    "date": Column(_("Date"), lambda row: row.excerpt.video.published_at),
    "views": Column(_("Views"), lambda row: row.excerpt.video.view_count),
    "comments": Column(_("Comments"), lambda row: row.comments),
    "read": Column(_("Last read"), lambda row: row.read_at),  # Only in a watch.
    "outcome": Column(_("Outcome"), lambda row: row.outcome, is_largest_first=False),
}


class Heading(NamedTuple):
    name: str
    label: object
    sort: str  # What a click on it asks for.
    direction: str  # As `aria-sort` has it, if the list is sorted by this column.


@dataclass
class VideoList:
    batch: Batch
    excerpts: list[Excerpt]
    data: QueryDict

    @cached_property
    def params(self) -> dict[str, str]:
        return {name: str(self.data[name]) for name in PARAMS if self.data.get(name)}

    @cached_property
    def form(self) -> VideoSearchForm:
        return VideoSearchForm(self.data)

    @cached_property
    def statuses(self) -> list[tuple[Status, int]]:
        counts = Counter(task.status for task in self._tasks.values())
        return [(status, counts[status]) for status in Status if counts[status]]

    @property
    def finished_count(self) -> int:
        return sum(count for status, count in self.statuses if status not in UNFINISHED)

    @property
    def with_nothing_to_give(self) -> int:
        return sum(each.has_nothing_to_give for each in self.excerpts)

    @property
    def headings(self) -> list[Heading]:
        sort, found = self.params.get("video_sort"), []
        for name, column in COLUMNS.items():
            if name == "read" and not self.batch.for_watch:
                continue
            direction = {name: "ascending", f"-{name}": "descending"}.get(sort or "", "")
            goes_down = direction == "ascending" if direction else column.is_largest_first
            found.append(Heading(name, column.label, "-" * goes_down + name, direction))
        return found

    @cached_property
    def page(self) -> Page[Row]:
        page = Paginator(self._sorted(self._found()), VIDEOS_PER_PAGE).get_page(
            self.data.get("page")
        )
        following = {"page": page.number + 1} if page.has_next() else None
        previous = {"page": page.number - 1} if page.has_previous() else None
        return Page(list(page), not previous, following, previous)

    @cached_property
    def _tasks(self) -> dict[int, DownloadTask]:
        tasks = self.batch.tasks.only("video", "status", "reason", "lease_until")
        return {task.video_id: task for task in tasks}

    def _found(self) -> list[Row]:
        query = self.form.query()
        return [
            Row(each, self._tasks.get(each.video_id))
            for each in self.excerpts
            if query and query.matches(each.video.searched_text)
        ]

    def _sorted(self, rows: list[Row]) -> list[Row]:
        """Rows without a value go last, whichever way it sorts."""
        sort = self.params.get("video_sort", "")
        if not (column := COLUMNS.get(sort.removeprefix("-"))):
            return rows
        known = [row for row in rows if column.key(row) is not None]
        unknown = [row for row in rows if column.key(row) is None]
        return sorted(known, key=column.key, reverse=sort.startswith("-")) + unknown
