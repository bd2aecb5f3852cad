"""Everything that the comments part of a task's page shows."""

from dataclasses import dataclass
from functools import cached_property

from django.http import QueryDict

from downloads.comments import availability, listing
from downloads.comments.forms import ExportForm
from downloads.comments.paging import Place
from downloads.comments.query import Query
from downloads.models import DownloadTask, Snapshot

REFRESH_SECONDS = 2
# Filters read every comment, so a filtered page waits a second longer for each so many.
FILTERED_ROWS_PER_SECOND = 5000


@dataclass
class Section:
    task: DownloadTask
    params: QueryDict

    @cached_property
    def snapshot(self) -> Snapshot | None:
        return availability.visible_snapshot(self.task)

    @cached_property
    def query(self) -> Query:
        return Query.of(self.task, self.params)

    @cached_property
    def listing(self) -> listing.Listing | None:
        if not (self.snapshot and self.query.is_valid):
            return None
        place = Place.of(self.snapshot, self.params)
        return listing.read(self.snapshot, self.query.conditions, place)

    @property
    def export_form(self) -> ExportForm:
        return ExportForm(initial={"format": self.query.conditions.format}, auto_id="export_%s")

    @property
    def has_expired(self) -> bool:
        return availability.has_expired(self.task)

    @property
    def is_arriving(self) -> bool:
        return availability.is_arriving(self.task)

    @property
    def stored(self) -> int:
        return self.snapshot.row_count if self.snapshot else 0

    @property
    def began_before_until(self) -> bool:
        until = self.query.conditions.filters.until
        return bool(self.snapshot and until and self.snapshot.started_at < until)

    @property
    def refresh_seconds(self) -> int | None:
        """Only a first page refreshes by itself."""
        is_later_page = self.listing and self.listing.page.has_previous
        if not self.is_arriving or is_later_page or (self.snapshot and not self.listing):
            return None
        scanned = self.stored if self.query.conditions.filters else 0
        return REFRESH_SECONDS + scanned // FILTERED_ROWS_PER_SECOND
