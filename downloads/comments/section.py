"""The comments part of a task's page: one selection, and all that is shown of it."""

from dataclasses import asdict, dataclass, replace
from functools import cached_property
from urllib.parse import urlencode

from django.http import QueryDict
from django.utils import timezone

from downloads.comments import listing as listings
from downloads.comments import summary as summaries
from downloads.comments.forms import ExportForm, FilterForm
from downloads.comments.selection import Selection
from downloads.models import DownloadTask
from downloads.models.conditions import Conditions, Order
from project.accounts.preferences import this_zone

REFRESH_SECONDS = 2
# Filters and charts read every comment, so their page waits a second longer for each so many.
SCANNED_ROWS_PER_SECOND = 5000


@dataclass
class Section:
    task: DownloadTask
    own: Conditions | None  # The task's conditions, as they apply to the viewer.
    data: QueryDict
    may_export: bool

    @cached_property
    def selection(self) -> Selection | None:
        """None if there are no comments to show. `up_to` names the page that a request is from."""
        if not (self.own and self.task.has_comments) or self.task.has_expired:
            return None
        up_to = self.data.get("up_to", "")
        last_comment = int(up_to) if up_to.isdecimal() and len(up_to) < 19 else None
        return Selection.of(self.task, self.conditions, last_comment)

    @cached_property
    def conditions(self) -> Conditions:
        """Any field of the form replaces all of the task's own filters."""
        ordered = replace(self.own or Conditions(), order=self._order)
        return replace(ordered, filters=self.form.filters()) if self.form.is_valid() else ordered

    @cached_property
    def params(self) -> dict[str, str]:
        """What asks for the same conditions again."""
        if not self.data.keys() & FilterForm.base_fields:
            return {}
        given = {name: self.data.get(name) for name in FilterForm.base_fields}
        if given["start"] or given["until"]:
            given |= this_zone()
        return {name: value for name, value in given.items() if value} | {"sort": self._order}

    @property
    def query(self) -> str:
        return urlencode(self.params)

    @cached_property
    def form(self) -> FilterForm:
        if self.params:
            return FilterForm(self._orders, data=self.params)
        initial = asdict(self.own.filters) if self.own else {}
        return FilterForm(self._orders, initial=initial | {"sort": self._order})

    @cached_property
    def listing(self) -> listings.Listing | None:
        if not self.selection or self.form.errors:
            return None
        return listings.read(self.selection, self.data)

    @cached_property
    def summary(self) -> summaries.Summary | None:
        if not self.selection or self.form.errors:
            return None
        return summaries.of(self.selection, timezone.get_current_timezone())

    @property
    def export_form(self) -> ExportForm:
        chosen = self.data.get("format") or self.conditions.format
        return ExportForm(initial={"format": chosen}, auto_id="export_%s")

    @property
    def is_arriving(self) -> bool:
        return self.task.is_unfinished and self.task.needs_api and not self.task.has_expired

    @property
    def is_charted(self) -> bool:
        return "charted" in self.data

    @property
    def is_being_read(self) -> bool:
        """Whether the page has replies open, which a new list would close again."""
        return "reading" in self.data

    @property
    def is_list_behind(self) -> bool:
        listing = self.listing
        return bool(
            self.is_being_read and listing and listing.fingerprint != self.data.get("shown")
        )

    @property
    def stored(self) -> int:
        return self.selection.stored_rows if self.selection else 0

    @property
    def began_before_until(self) -> bool:
        began, until = self.task.comments_up_to, self.conditions.filters.until
        return bool(began and until and began < until)

    @property
    def refresh_seconds(self) -> int:
        scanned = self.stored if self.conditions.all_filters or self.is_charted else 0
        return REFRESH_SECONDS + scanned // SCANNED_ROWS_PER_SECOND

    @property
    def pinned_query(self) -> str:
        """What asks for the same comments again, whatever has arrived since."""
        last_comment = self.selection.last_comment if self.selection else 0
        return urlencode(self.params | this_zone() | {"up_to": last_comment})

    @property
    def page_query(self) -> str:
        """What asks for the same page of the list again."""
        place = {name: self.data[name] for name in ("after", "before") if name in self.data}
        return urlencode(self.params | this_zone() | place)

    @cached_property
    def _order(self) -> str:
        wishes = (self.data.get("sort"), self.own and self.own.order, Order.TIME)
        return str(next(each for each in wishes if each in self._orders))

    @cached_property
    def _orders(self) -> list[Order]:
        is_ranked = self.task.snapshot and self.task.snapshot.relevance
        offers_ranking = is_ranked and self.own and not self.own.scope.has_cutoff
        return [order for order in Order if offers_ranking or order != Order.RELEVANCE]
