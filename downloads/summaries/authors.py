"""Who writes most, and whose name is like the uploader's."""

from dataclasses import replace

from django.utils.translation import gettext_lazy as _

from downloads.comments.matches import Matches
from downloads.comments.scanning import author_filter
from downloads.formats import Column, Kind
from downloads.formats.export import N_
from downloads.models import Comment
from downloads.refusals import Refusal
from downloads.search.blocks import NOBODY
from downloads.summaries.base import Line, Reading, Summary, Table, most_first, value_column


def _by_author(matches: Matches, filters: dict[str, str]) -> Table:
    counts, is_cut = most_first(each for each in matches.counts("author") if each[0] != NOBODY)
    theirs = matches.where(lambda block: block.with_any("author", counts))
    examples = dict(zip(theirs.column("author"), theirs.column("id"), strict=True))
    ranked = sorted(counts, key=lambda author: (-counts[author], examples[author]))
    return Table([Line("", counts[e], filters, example=examples[e]) for e in ranked], is_cut)


def _named(comment: Comment) -> dict[str, str]:
    channel_id = comment.author_channel_id
    author = author_filter(channel_id, comment.author)
    return {"value": comment.author or channel_id, "channel_id": channel_id, "author": author}


def _lookalikes(reading: Reading) -> Table:
    return _by_author(reading.narrowed(lookalikes=True), {"lookalikes": "true"})


AUTHORS = Summary(
    "authors",
    _("Most active authors"),
    lambda reading: _by_author(reading.selection.matches, {}),
    value_column(N_("Author")),
    (Column("channel_id", Kind.TEXT, 28, N_("Channel id")),),
    from_example=_named,
)
LOOKALIKES = replace(
    AUTHORS,
    name="lookalikes",
    title=_("Names like the uploader's"),
    count=_lookalikes,
    refusal=lambda conditions: Refusal.NAMES_HIDDEN if conditions.pseudonyms_of else None,
)
