"""Summaries as sheets of a workbook, or one of them as a file of its own."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import BinaryIO

from django.conf import settings
from django.utils import translation
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from downloads import formats, summaries
from downloads.exports import about
from downloads.exports.contents import Contents
from downloads.exports.finding import Fact
from downloads.models.excerpt import oldest_start
from downloads.refusals import Refusal
from downloads.summaries import Reading
from downloads.summaries.showing import Shown, counted

OWN_COUNTS = gettext_lazy("The counts are this site's own, and not YouTube's.")
# The timeline's lines are only the bars of a chart, and the moments have the same figures.
# Labels go into a file only as its columns.
AS_SHEETS = [
    each
    for each in (*summaries.OVERVIEW, *summaries.COMPARISONS)
    if each.name not in ("timeline", "labels")
]


def added_to(told: formats.About, contents: Contents, check: Callable[[], None]) -> formats.About:
    facts = [*told.facts, (_("Summaries"), str(OWN_COUNTS))]
    if not summaries.may_pool(contents.selection):
        facts.append((_("Warning"), str(Refusal.NOT_POOLED.label)))
    return replace(told, facts=facts, summaries=list(_sheets(contents, check)))


def _sheets(contents: Contents, check: Callable[[], None]) -> Iterator[formats.Sheet]:
    """A workbook may be shared, so it has none of its owner's saved searches."""
    selection = contents.selection
    reading = Reading(selection, selection.conditions.zone, on_block=lambda rows: check())
    for each in counted(summaries.allowed(AS_SHEETS, selection), reading).values():
        if each.table.lines:
            headed = [column._replace(name=each.heading(column)) for column in each.columns]
            yield formats.Sheet(str(each.summary.title), headed, each.values(), each.note)


def write(shown: Shown, shortfall: str, format: str, out: BinaryIO) -> None:
    """Like the data layout, it is in English."""
    selection, zone = shown.reading.selection, shown.reading.zone
    with translation.override(settings.LANGUAGE_CODE):
        searches = shown.reading.searches if shown.summary.compares else {}
        told: list[Fact] = [
            ("Summary", f"{shown.summary.title}. {OWN_COUNTS} {shown.note}".strip()),
            *about.status(shortfall),
            ("Comments up to", oldest_start(selection.excerpts)),
            *(
                (name, _("(withheld)") if selection.pseudonyms else q)
                for name, q in searches.items()
            ),
            *about.method(selection),
        ]
        export = formats.Export(
            shown.values(), lambda: formats.About(told), zone, shown.columns, sheet="Summary"
        )
        formats.writer(format)(export, out)
