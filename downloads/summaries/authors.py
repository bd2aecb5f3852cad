"""Who writes most, and whose name is like the uploader's."""

from dataclasses import replace

from django.utils.translation import gettext_lazy as _

from downloads.comments.matches import Matches
from downloads.comments.rereading import code_of
from downloads.formats import Column, Kind
from downloads.formats.export import N_
from downloads.models import Comment
from downloads.refusals import Refusal
from downloads.search.blocks import NOBODY
from downloads.search.lines import By
from downloads.summaries.base import Line, Reading, Summary, Table, most_first, value_column


def _by_author(reading: Reading, matches: Matches, filters: dict[str, str]) -> Table:
    counts, is_cut = most_first(each for each in matches.counts("author") if each[0] != NOBODY)
    theirs = matches.where(lambda block: block.with_any("author", counts))
    examples = dict(zip(theirs.column("author"), theirs.column("id"), strict=True))

    def line(author: int) -> Line:
        own = {"line": By.AUTHOR.of(code_of(author, reading.selection.pseudonyms))}
        return Line("", counts[author], filters | own, example=examples[author])

    return Table(sorted(map(line, counts), key=lambda e: (-e.comments, e.example)), is_cut)


def _named(comment: Comment) -> dict[str, str]:
    return {
        "value": comment.author or comment.author_channel_id,
        "channel_id": comment.author_channel_id,
    }


def _lookalikes(reading: Reading) -> Table:
    return _by_author(reading, reading.narrowed(lookalikes=True), {"lookalikes": "true"})


AUTHORS = Summary(
    "authors",
    _("Most active authors"),
    lambda reading: _by_author(reading, reading.selection.matches, {}),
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
