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
from downloads.comments.section import Section
from downloads.models import UNFINISHED, DownloadTask, Excerpt, Status
from downloads.search.folding import fold
from project.paging import Page

VIDEOS_PER_PAGE = 50
PARAMS = ("video_q", "video_sort", "page")


class VideoRow(NamedTuple):
    excerpt: Excerpt
    task: DownloadTask | None  # A file of stored comments has no tasks.
    comments: int | None
    matches: int | None  # None where the filters were not applied.

    @property
    def read_at(self) -> datetime | None:
        return self.excerpt.snapshot.started_at if self.excerpt.snapshot else None

    @property
    def explanation(self) -> str:
        return (self.task or self.excerpt).explanation

    @property
    def outcome(self) -> tuple[bool, str, str]:
        """Sorting by the outcome puts whatever is not whole first."""
        return not self.excerpt.shortfall, self.task.status if self.task else "", self.explanation


class SortKey(NamedTuple):
    label: object
    key: Callable[[VideoRow], Any]
    is_largest_first: bool = True


COLUMNS = {
    "title": SortKey(_("Video"), lambda row: fold(row.excerpt.video.name), is_largest_first=False),
    "date": SortKey(_("Date"), lambda row: row.excerpt.video.published_at),
    "views": SortKey(_("Views"), lambda row: row.excerpt.video.view_count),
    "comments": SortKey(_("Comments"), lambda row: row.comments),
    "matches": SortKey(_("Matches"), lambda row: row.matches),  # Only with filters.
    "read": SortKey(_("Last read"), lambda row: row.read_at),  # Only in a watch.
    "outcome": SortKey(_("Outcome"), lambda row: row.outcome, is_largest_first=False),
}


class Heading(NamedTuple):
    name: str
    label: object
    sort: str  # What a click on it asks for.
    direction: str  # As `aria-sort` has it, if the list is sorted by this column.


@dataclass
class VideoList:
    batch: DownloadTask
    section: Section
    data: QueryDict

    @property
    def excerpts(self) -> list[Excerpt]:
        return self.section.excerpts

    @cached_property
    def matches(self) -> dict[int | None, int]:
        """Count matches by snapshot, from the scan that the list of comments needs anyway."""
        selection = self.section.selection
        if not (selection and selection.is_filtered) or self.section.form.errors:
            return {}
        counts = selection.count_by_snapshot()
        return {each.pk: counts[each.pk] for each in selection.snapshots}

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
            if not {"matches": self.matches, "read": self.batch.is_for_watch}.get(name, True):
                continue
            direction = {name: "ascending", f"-{name}": "descending"}.get(sort or "", "")
            goes_down = direction == "ascending" if direction else column.is_largest_first
            found.append(Heading(name, column.label, "-" * goes_down + name, direction))
        return found

    @cached_property
    def page(self) -> Page[VideoRow]:
        page = Paginator(self._sorted(self._found()), VIDEOS_PER_PAGE).get_page(
            self.data.get("page")
        )
        following = {"page": page.number + 1} if page.has_next() else None
        previous = {"page": page.number - 1} if page.has_previous() else None
        return Page(list(page), not previous, following, previous)

    @cached_property
    def _tasks(self) -> dict[int | None, DownloadTask]:
        for_link, for_badge = ("video", "former_number"), ("lease_until", "file", "row_count")
        tasks = self.batch.tasks.only("batch", "status", "reason", *for_link, *for_badge)
        return {task.video_id: task for task in tasks}

    def _totals(self) -> dict[int | None, int]:
        """Count by snapshot. A file's own count will not do if the viewer can lift its filters."""
        section = self.section
        if section.has_comments and section.own and section.own.filters:
            counts = section.whole.context().count_by_snapshot()
            return {each.pk: counts[each.pk] for each in section.whole.snapshots}
        return {
            each.snapshot_id: each.snapshot.row_count if each.row_count is None else each.row_count
            for each in self.excerpts
            if each.snapshot
        }

    def _found(self) -> list[VideoRow]:
        query, totals, matches = self.form.query(), self._totals(), self.matches
        return [
            VideoRow(
                each,
                self._tasks.get(each.video_id),
                totals.get(each.snapshot_id),
                matches.get(each.snapshot_id),
            )
            for each in self.excerpts
            if query and query.matches(each.video.searched_text)
        ]

    def _sorted(self, rows: list[VideoRow]) -> list[VideoRow]:
        """Rows without a value go last, whichever way it sorts."""
        sort = self.params.get("video_sort", "")
        if not (column := COLUMNS.get(sort.removeprefix("-"))):
            return rows
        known = [row for row in rows if column.key(row) is not None]
        unknown = [row for row in rows if column.key(row) is None]
        return sorted(known, key=column.key, reverse=sort.startswith("-")) + unknown
