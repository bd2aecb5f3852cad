"""A list of videos to choose from, and what the ticked ones will cost."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from downloads import queue
from downloads.comments.forms import ChoiceFilterForm
from downloads.models import DownloadTask, Excerpt
from downloads.models.conditions import Conditions
from downloads.models.excerpt import excerpts_of
from downloads.reasons import Reason
from downloads.search.folding import fold
from downloads.search.query import Query
from downloads.video_tables.table import DATE, TITLE, VIEWS, SortKey, VideoTable
from downloads.youtube.scope import Scope


class ListedRow(NamedTuple):
    excerpt: Excerpt
    rank: int | None
    is_ticked: bool

    @property
    def youtube_id(self) -> str:
        return self.excerpt.video.youtube_id

    @property
    def is_public(self) -> bool:
        return self.excerpt.shortfall != Reason.VIDEO_NOT_FOUND

    @property
    def comments(self) -> int | None:
        return self.excerpt.video.comment_count if self.is_public else None


COLUMNS = {
    "rank": SortKey(_("Rank"), lambda row: row.rank, is_largest_first=False),  # Only in a search.
    "title": TITLE,
    "channel": SortKey(
        _("Channel"), lambda row: fold(row.excerpt.video.channel_title), is_largest_first=False
    ),
    "date": DATE,
    "length": SortKey(_("Length"), lambda row: row.excerpt.video.length_seconds),
    "views": VIEWS,
    "comments": SortKey(_("Comments"), lambda row: row.comments),
}


@dataclass
class Choice(VideoTable[ListedRow]):
    """Filters change what is shown, and never what is ticked."""

    FILTERS = tuple(ChoiceFilterForm.base_fields)

    listing: DownloadTask
    data: QueryDict = field(default_factory=QueryDict)

    @cached_property
    def rows(self) -> list[ListedRow]:
        listing = self.listing
        ranks, unticked = listing.ranks, set(listing.unticked)
        excerpts = [] if listing.has_expired else excerpts_of(listing, self._scope)
        return [
            ListedRow(each, ranks.get(each.video.youtube_id), each.video.youtube_id not in unticked)
            for each in excerpts
        ]

    @cached_property
    def ticked(self) -> list[ListedRow]:
        return [each for each in self.rows if each.is_ticked]

    @property
    def digest(self) -> str:
        return queue.digest_of(each.youtube_id for each in self.ticked)

    @cached_property
    def quote(self) -> queue.Quote:
        return queue.quote([each.comments for each in self.ticked if each.is_public], self._scope)

    @property
    def _scope(self) -> Scope:
        return (self.listing.readable_conditions or Conditions()).scope

    @cached_property
    def columns(self) -> dict[str, SortKey]:
        return {k: column for k, column in COLUMNS.items() if k != "rank" or self.listing.queries}

    @cached_property
    def form(self) -> ChoiceFilterForm:
        return ChoiceFilterForm(self.data)

    @property
    def is_filtered(self) -> bool:
        return any(name in self.params for name in self.FILTERS)

    @cached_property
    def found(self) -> list[ListedRow]:
        if not self.form.is_valid():
            return []
        asked = self.form.cleaned_data
        query, least = Query.parse(asked["video_q"]), asked["least_comments"] or 0
        return [
            each
            for each in self.rows
            if (each.comments or 0) >= least
            and asked["channel"] in ("", each.excerpt.video.channel_id)
            and (not query.clauses or query.matches(each.excerpt.video.searched_text))
        ]

    @cached_property
    def ticked_but_hidden(self) -> int:
        return len(self.ticked) - sum(each.is_ticked for each in self.found)
