"""A batch's list of videos. Each has its own figures, and none are added up."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from django.db.models import Count
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from downloads.comments.forms import VideoSearchForm
from downloads.comments.section import Section
from downloads.models import UNFINISHED, DownloadTask, Excerpt, Status
from downloads.video_tables.table import DATE, TITLE, VIEWS, SortKey, VideoTable
from project.chunks import in_chunks
from project.paging import Page


class VideoRow(NamedTuple):
    excerpt: Excerpt
    comments: int | None
    matches: int | None  # None where the filters were not applied.
    task: DownloadTask | None = None  # A file of stored comments has no tasks.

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


COLUMNS = {
    "title": TITLE,
    "date": DATE,
    "views": VIEWS,
    "comments": SortKey(_("Comments"), lambda row: row.comments),
    "matches": SortKey(_("Matches"), lambda row: row.matches),  # Only with filters.
    "read": SortKey(_("Last read"), lambda row: row.read_at),  # Only in a watch.
    "outcome": SortKey(_("Outcome"), lambda row: row.outcome, is_largest_first=False),
}


@dataclass
class VideoList(VideoTable[VideoRow]):
    FILTERS = ("video_q",)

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
        if not selection or selection.is_threaded or self.section.form.errors:
            return {}
        counts = selection.count_by_snapshot()
        return {each.pk: counts[each.pk] for each in selection.snapshots}

    @cached_property
    def form(self) -> VideoSearchForm:
        return VideoSearchForm(self.data)

    @cached_property
    def statuses(self) -> list[tuple[Status, int]]:
        counts = dict(self.batch.tasks.values_list("status").annotate(Count("pk")))
        return [(status, counts[status]) for status in Status if status in counts]

    @property
    def finished_count(self) -> int:
        return sum(count for status, count in self.statuses if status not in UNFINISHED)

    @cached_property
    def with_nothing_to_give(self) -> int:
        return sum(each.has_nothing_to_give for each in self.excerpts)

    @property
    def columns(self) -> dict[str, SortKey]:
        has = {"matches": self.matches, "read": self.batch.is_for_watch}
        return {name: column for name, column in COLUMNS.items() if has.get(name, True)}

    @cached_property
    def page(self) -> Page[VideoRow]:
        page = super().page
        return page if self._sorts_by_task else page.showing(self._with_tasks(page.items))

    @property
    def _sorts_by_task(self) -> bool:
        """Only then are the tasks of all videos read, which is slow where there are thousands."""
        return self.sorted_by == COLUMNS["outcome"]

    def _with_tasks(self, rows: list[VideoRow]) -> list[VideoRow]:
        for_link, for_badge = ("video", "former_number"), ("lease_until", "file", "row_count")
        tasks = self.batch.tasks.only("batch", "status", "reason", *for_link, *for_badge)
        chunks = in_chunks([row.excerpt.video_id for row in rows])
        by_video = {task.video_id: task for some in chunks for task in tasks.filter(video__in=some)}
        return [row._replace(task=by_video.get(row.excerpt.video_id)) for row in rows]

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

    @property
    def found(self) -> list[VideoRow]:
        query, totals, matches = self.form.query(), self._totals(), self.matches
        rows = [
            VideoRow(each, totals.get(each.snapshot_id), matches.get(each.snapshot_id))
            for each in self.excerpts
            if query and (not query.clauses or query.matches(each.video.searched_text))
        ]
        return self._with_tasks(rows) if self._sorts_by_task else rows
