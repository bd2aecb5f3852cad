"""The comments part of a download's page: one selection, and all that is shown of it."""

from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import Self
from urllib.parse import urlencode

from django.http import QueryDict

from downloads.comments import listing as listings
from downloads.comments.changes import Counts, Provenance
from downloads.comments.forms import FilterForm
from downloads.comments.layers import by_layer
from downloads.comments.matches import Matches
from downloads.comments.pseudonyms import is_private
from downloads.comments.selection import Selection
from downloads.models import (
    Codebook,
    DownloadTask,
    Excerpt,
    Memberships,
    Mute,
    Status,
    Video,
    Watch,
)
from downloads.models.conditions import Conditions, Keep
from downloads.models.excerpt import Part, excerpts_of, oldest_start
from downloads.refusals import Refused
from downloads.search.terms import Term
from project.accounts.preferences import this_zone
from project.paging import number

SHOW_MUTED = "show_muted"  # The parameter that switches muting off.
CODEBOOK = "codebook"  # The parameter that says whose labels the page offers.
UNDO = "undo"  # The parameter that offers to take back what was just labelled at once.
REFRESH_SECONDS = 2
# A scan reads every comment, so its page waits a second longer for each so many.
SCANNED_ROWS_PER_SECOND = 25_000
COUNTED_ROWS_PER_SECOND = 5_000  # Likewise, for the summaries.
VIDEOS_PER_SECOND = 500  # Likewise, since a batch's page reads a row for each.


@dataclass
class Section:
    download: DownloadTask
    own: Conditions | None  # The download's conditions, as they apply to the viewer.
    data: QueryDict
    viewer_id: int | None

    def asked_with(self, data: QueryDict) -> Self:
        other = replace(self, data=data)
        other.excerpts = self.excerpts  # Read once, so that both are of the same moment.
        return other

    @property
    def watch(self) -> Watch | None:
        return self.download.watch if self.download.is_check else None

    @property
    def last_visit(self) -> datetime | None:
        """Only the owner's visits are noted, and nobody else may learn of them."""
        is_own = self.download.user_id == self.viewer_id
        return self.watch.shown_since if self.watch and is_own else None

    @cached_property
    def excerpts(self) -> list[Excerpt]:
        return excerpts_of(self.download, (self.own or Conditions()).scope)

    @cached_property
    def has_comments(self) -> bool:
        return bool(self.own) and self._own_selection.has_comments and not self.download.has_expired

    @property
    def _own_selection(self) -> Selection:
        """Select the download's comments before the form's filters and order are applied."""
        return Selection(self.excerpts, self.own or Conditions())

    @cached_property
    def part(self) -> Part:
        """`up_to` names the page that a request is from, while its snapshots have only grown."""
        is_pinned = self.data.get("copies", "") == self._copies
        up_to = self.data.get("up_to", "") if is_pinned else ""
        last_comment = int(up_to) if up_to.isdecimal() and len(up_to) < 19 else None
        return Part(last_comment, **self.part_params)

    @property
    def has_replaced_copy(self) -> bool:
        """Return whether a watch has replaced a copy since the page that a request is from."""
        return self.data.get("copies", self._copies) != self._copies

    @property
    def _copies(self) -> str:
        """This number changes whenever a watch's check has finished refreshing a video."""
        if not self.watch:
            return ""
        snapshots = self.provenance.snapshots
        return str(sum(each.pk for each in snapshots if each.is_refresh and each.finished_at))

    @cached_property
    def part_params(self) -> dict[str, str]:
        names = ("video", "channel") if self.is_batch else ()
        return {name: str(self.data[name]) for name in names if self.data.get(name)}

    @cached_property
    def selection(self) -> Selection | None:
        """Select what the viewer sees. Return None if there are no comments to show."""
        return self.with_muted and self.without_muted(self.with_muted)

    def without_muted(self, selection: Selection) -> Selection:
        return selection.hiding(self._mutes if self.muted_ids and not self.shows_muted else ())

    @cached_property
    def with_muted(self) -> Selection | None:
        """Select what the filters pass. A file leaves out muted comments only if they say so."""
        return self.whole.part(self.part) if self.has_comments else None

    @cached_property
    def _mutes(self) -> tuple[int, ...]:
        return Mute.keys_of(self.viewer_id, self.conditions)

    @cached_property
    def muted_ids(self) -> set[int]:
        """Return the keys of all muted comments that the page could show, even as context."""
        if not (self.with_muted and self._mutes):
            return set()
        return set(self.with_muted.context().matches.muted(self._mutes).column("id"))

    @cached_property
    def muted_count(self) -> int:
        """Count the muted comments that pass the filters."""
        return (
            len(self.with_muted.matches.among(self.muted_ids))
            if self.with_muted and self.muted_ids
            else 0
        )

    @property
    def shows_muted(self) -> bool:
        is_asked = SHOW_MUTED in self.data or self.conditions.filters.muted == Keep.ONLY
        return is_asked or self.is_sample

    @property
    def is_sample(self) -> bool:
        """Everyone must get the same sample, so nobody's mutes hide a part of it."""
        return bool(self.with_muted and not self.form.errors and self.with_muted.drawings)

    @cached_property
    def memberships(self) -> Memberships:
        return Memberships(self.viewer_id)

    @cached_property
    def codebook(self) -> Codebook:
        """Return the codebook that the address or its filters name, or else the last one used."""
        filters = self.conditions.filters
        names = [filters.disputed, self.data.get(CODEBOOK), filters.label, filters.without_label]
        for name in filter(None, names):
            with suppress(Refused):
                named = self.memberships.named(name)
                return named if isinstance(named, Codebook) else named.codebook
        return self.memberships.last_used

    @property
    def settles(self) -> bool:
        """On a list of disagreements, a label settles them."""
        return bool(self.conditions.filters.disputed)

    @property
    def whole(self) -> Selection:
        """Select the comments of all the download's videos, as far as they have arrived."""
        return Selection(
            self.excerpts, self.conditions, download=self.download, viewer_id=self.viewer_id
        )

    @property
    def is_batch(self) -> bool:
        return self.download.is_batch

    @cached_property
    def videos(self) -> dict[int, Video]:
        """Return each video under the `snapshot_id` of its comments."""
        return {pk: each.video for pk, each in by_layer(self.excerpts).items()}

    @cached_property
    def channels(self) -> dict[str, str]:
        return self._own_selection.channels

    @property
    def part_name(self) -> str | None:
        if self.part.video:
            return next((each.video.name for each in self.part.of(self.excerpts)), None)
        return self.channels.get(self.part.channel)

    @cached_property
    def conditions(self) -> Conditions:
        """Any field of the form replaces all of the download's own filters."""
        ordered = replace(self.own or Conditions(), order=self._order)
        if not self.form.is_valid():
            return ordered
        typed = self.form.filters(in_place_of=ordered.filters)
        return ordered.with_typed_filters(Mute.filled_in(typed, self.viewer_id, ordered))

    @cached_property
    def params(self) -> dict[str, str]:
        """These parameters ask for the same comments again."""
        return self._form_params | self.kept_params

    @property
    def kept_params(self) -> dict[str, str]:
        """These parameters are no filters, and stay when the filters change."""
        chosen = {SHOW_MUTED: "1" * (SHOW_MUTED in self.data), CODEBOOK: self.data.get(CODEBOOK)}
        return self.part_params | {name: value for name, value in chosen.items() if value}

    @cached_property
    def _form_params(self) -> dict[str, str]:
        if not self.data.keys() & FilterForm.base_fields:
            return {}
        given = {name: self.data.get(name) for name in FilterForm.base_fields}
        if not self.download.refresh:  # Its snapshot may be someone else's refresh.
            given["changes"] = None
        if given["start"] or given["until"]:
            given |= this_zone()
        return {name: value for name, value in given.items() if value} | {"sort": self._order}

    @cached_property
    def form(self) -> FilterForm:
        orders, own = self._own_selection.orders, self.own or Conditions()
        naming = {"has_pseudonyms": bool(own.pseudonyms_of)}
        if self._form_params:
            return FilterForm(self.memberships, orders, data=self._form_params, **naming)
        return FilterForm.like(own.filters, self.memberships, orders, self._order, **naming)

    @cached_property
    def typed_params(self) -> dict[str, object]:
        """A link that adds a filter begins from these values of the form."""
        return self.form.params | self.kept_params

    @property
    def hidden_params(self) -> dict[str, object]:
        """These are the filters that only links set."""
        return {
            each.name: each.value()
            for each in self.form.hidden_fields()
            if each.value() and not each.errors
        }

    @property
    def change_params(self) -> dict[str, object]:
        """These parameters choose between all comments and what changed."""
        return {k: value for k, value in self.hidden_params.items() if k.startswith("change")}

    @property
    def has_typed_filters(self) -> bool:
        return bool(self.conditions.filters.without_changes() or self.form.errors)

    @cached_property
    def changed_after(self) -> datetime | None:
        """A comment is new if found after this. A refresh needs no time: it has one copy."""
        last_check = self.watch.checked_at if self.watch else None
        return self.conditions.filters.changed_after or self.last_visit or last_check

    @cached_property
    def change_counts(self) -> Counts | None:
        """Return None if the page has no view of changes."""
        if not (self.download.refresh and self.selection) or self.form.errors:
            return None
        counts = self.selection.changed_after(self.changed_after).count_kinds()
        return counts.of_a_part() if self.watch and self.watch.reason else counts

    @property
    def provenance(self) -> Provenance:
        return Provenance([each.snapshot for each in self.excerpts if each.snapshot])

    @cached_property
    def highlighted(self) -> list[Term]:
        conditions = self.conditions
        fixed = [each for each in conditions.fixed_filters if not is_private(each, conditions)]
        return [term for each in (*fixed, conditions.filters) for term in each.wanted_terms]

    @cached_property
    def listing(self) -> listings.Listing | None:
        if not self.selection or self.form.errors:
            return None
        return listings.read(self.selection, self.data)

    @property
    def can_be_exported(self) -> bool:
        """A finished download without comments still gives a file, which says so."""
        if self.part.is_narrowed and not any(each.snapshot for each in self.part.of(self.excerpts)):
            return False
        is_done = self.download.status == Status.SUCCESS and not self.download.has_expired
        has_file = not (self.watch or self.download.lists_only)
        return self.has_comments or (is_done and bool(self.own) and has_file)

    @property
    def is_arriving(self) -> bool:
        download = self.download
        fetches = not download.stored_only if self.is_batch else download.needs_api
        return download.is_unfinished and fetches and not download.has_expired

    @property
    def is_being_read(self) -> bool:
        """A page that has replies open keeps its list, since a new one would close them."""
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
    def began(self) -> datetime | None:
        return oldest_start(self.selection.excerpts) if self.selection else None

    @property
    def began_before_until(self) -> bool:
        began, until = self.began, self.conditions.filters.until
        return bool(began and until and began < until)

    @property
    def refresh_seconds(self) -> int:
        # With pseudonyms, the names of all commenters are read again whenever more have arrived.
        selection = self.selection
        scans = selection and (selection.is_scanned or selection.pseudonyms or self._mutes)
        return self._seconds(scans=bool(scans))

    @property
    def counting_seconds(self) -> int:
        return self._seconds(scans=True) + self.stored // COUNTED_ROWS_PER_SECOND

    @property
    def status_seconds(self) -> int:
        """A batch's head counts the matches of each video."""
        return self._seconds(scans=bool(self.conditions.all_filters)) if self.is_batch else 1

    def _seconds(self, *, scans: bool) -> int:
        for_rows = self.stored // SCANNED_ROWS_PER_SECOND if scans else 0
        return REFRESH_SECONDS + len(self.excerpts) // VIDEOS_PER_SECOND + for_rows

    @property
    def pin(self) -> str:
        """This part of a query leaves out whatever arrives after the page."""
        last_comment = self.selection.last_comment if self.selection else 0
        copies = {"copies": self._copies} if self._copies else {}
        return urlencode({"up_to": last_comment, **copies})

    @property
    def _matches_by_label(self) -> Matches | None:
        return (
            self.selection.matches
            if self.selection and self.conditions.filters.reads_labels
            else None
        )

    @property
    def _sample_code(self) -> str:
        matches = self._matches_by_label
        return str(sum(matches.column("id"))) if matches and self.conditions.filters.sample else ""

    @property
    def pin_of_matches(self) -> str:
        """Labels change under an open page, so this also says what its filters by label passed."""
        matched = len(self._matches_by_label or ())
        return f"{self.pin}&{urlencode({'matched': matched, 'drawn': self._sample_code})}"

    @property
    def has_other_matches(self) -> bool:
        """Fewer are fine: an inbox empties while its page is open."""
        matched = number(self.data.get("matched", ""))
        has_more = len(self._matches_by_label or ()) > matched
        return has_more or self._sample_code != self.data.get("drawn", "")

    @cached_property
    def page_params(self) -> dict[str, str]:
        """These parameters ask for the same page of the list again."""
        place = {name: str(self.data[name]) for name in listings.PLACES if name in self.data}
        return self.params | place

    @property
    def page_query(self) -> str:
        return urlencode(self.page_params | this_zone())

    @property
    def page_address(self) -> str:
        """The address scrolls to the comment at which the person left the list."""
        query, at = urlencode(self.page_params), self.data.get("at", "")
        fragment = f"#entry-{at}" if at.isdecimal() else ""
        return f"{self.download.get_absolute_url()}{'?' * bool(query)}{query}{fragment}"

    @cached_property
    def _order(self) -> str:
        return self._own_selection.order_for(self.data.get("sort"))
