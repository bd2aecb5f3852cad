"""Texts that several comments have."""

from array import array
from collections import defaultdict
from functools import partial

from django.utils.translation import gettext_lazy as _

from downloads.comments.rereading import code_of
from downloads.formats import Column, Kind
from downloads.formats.export import N_
from downloads.search.lines import By
from downloads.summaries.base import (
    Line,
    Reading,
    Summary,
    Table,
    most_first,
    number_column,
    value_column,
)


def count(reading: Reading) -> Table:
    matches, key = reading.selection.matches, reading.selection.pseudonyms
    counts, is_cut = most_first(matches.repeated_texts())
    authors: dict[int, array[int]] = defaultdict(partial(array, "q"))
    videos: dict[int, set[int]] = defaultdict(set)
    first: dict[int, tuple[int, int]] = {}
    last: dict[int, int] = {}
    for hits in matches.where(lambda block: block.with_any("text", counts)).hits:
        columns = map(hits.column, ("text", "author", "published_at", "id"))
        for text, author, time, pk in zip(*columns, strict=True):
            authors[text].append(author)
            videos[text].add(hits.snapshot_id)
            first[text] = min(first.get(text, (time, pk)), (time, pk))
            last[text] = max(last.get(text, time), time)

    def line(text: int) -> Line:
        facts = {"accounts": len(set(authors[text])), "videos": len(videos[text])}
        times = {"first_at": first[text][0], "last_at": last[text]}
        filters = {"line": By.TEXT.of(code_of(text, key))}
        return Line("", counts[text], filters, facts | times, example=first[text][1])

    return Table(list(map(line, counts)), is_cut)


REPEATS = Summary(
    "repeats",
    _("Repeated texts"),
    count,
    value_column(N_("Text"), 70, Kind.LONG_TEXT),
    (
        number_column("accounts", N_("Accounts")),
        number_column("videos", N_("Videos")),
        Column("first_at", Kind.TIME, 21, N_("First")),
        Column("last_at", Kind.TIME, 21, N_("Last")),
    ),
    from_example=lambda comment: {"value": comment.text},
)
