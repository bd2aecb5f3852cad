from dataclasses import replace
from functools import partial
from io import BytesIO
from typing import Any

from django.conf import settings
from django.core.management import CommandParser
from django.utils import translation

from downloads import limits, summaries
from downloads.comments.selection import Selection
from downloads.exports import results, summary_files
from downloads.exports.report import Report
from downloads.forms import SavedSearchForm
from downloads.models import SavedSearch
from downloads.models.conditions import OPTIONS
from downloads.refusals import Refusal, Refused
from downloads.summaries import Reading, periods
from downloads.summaries.showing import Shown, counted
from downloads.terminal import bad_input, events, export_arguments, output, reports
from downloads.terminal.arguments import add_options
from downloads.terminal.selecting import SelectingCommand, channels_of
from project.accounts.preferences import language_of

REPORT = "report"


class Command(SelectingCommand):
    help = (
        "Count what is in the comments of videos, playlists, channels or a search, and write it "
        "as a table, or as a report. It fetches and exits as `export` does."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.allow_abbrev = False
        add, kinds = parser.add_argument, [*summaries.ALL, REPORT]
        add("kind", type=str.lower, choices=kinds, metavar="KIND", help=", ".join(kinds))
        output.add_table_arguments(parser)
        add("--channel", metavar="ID", default="", help="Count only this channel's videos.")
        add("--compare", action="append", metavar="NAME=QUERY", help="In place of saved searches.")
        export_arguments.add_comments(parser)
        add_options(
            parser, "the file", *(OPTIONS[e] for e in ("pseudonyms", "language", "time_zone"))
        )

    def handle(self, *args: Any, kind: str, **options: Any) -> None:
        place = output.named(options["output"])
        format = _format(kind, place, options["format"])
        place.require_writable(format)
        searches = _searches(kind, options["compare"] or [])
        # The download's own file is not what was asked for, so it is in the quickest format.
        request = export_arguments.read_request(options | {"format": "jsonl"})
        if kind != REPORT and (refusal := summaries.ALL[kind].refusal(request.conditions)):
            raise Refused(refusal)
        fetched = self.fetch(request, options)
        selection, shortfall = fetched.selection, fetched.shortfall
        reading = Reading(
            selection, request.conditions.zone, searches or SavedSearch.of(request.user.pk)
        )
        if kind == REPORT:
            language = options["language"] or language_of(request.user.pk)
            what, content = "the report", _report(reading, shortfall, language)
        else:
            _require_allowed(summary := summaries.ALL[kind], selection)
            shown = counted([summary], reading)[kind]
            what, content = _table(shown, shortfall, format)
            about = partial(results.of_summary, fetched.contents, shown)
            events.send_about(about, request.found, fetched.pause)
        result = output.Result(partial(BytesIO, content), bool(shortfall))
        self.conclude(place, f"Wrote {what} to {place.save(result)}")
        self.end(fetched)


def _table(shown: Shown, shortfall: str, format: str) -> tuple[str, bytes]:
    summary_files.write(shown, shortfall, format, out := BytesIO())
    lines = reports.counted(len(shown.table.lines), "made-up " * settings.DEMO + "line")
    return f"the first {lines}" if shown.table.is_cut else lines, out.getvalue()


def _format(kind: str, place: output.Output, chosen: str | None) -> str:
    if kind == REPORT:
        if chosen or place.ending not in ("", "html"):
            raise bad_input("A report is written as .html.")
        return "html"
    return output.table_format_of(place, chosen, "A summary")


def _searches(kind: str, typed: list[str]) -> dict[str, str]:
    if typed and kind not in (each.name for each in summaries.COMPARISONS):
        raise bad_input("--compare goes with the summaries videos, months and labels.")
    if len(typed) > limits.SAVED_SEARCHES:
        raise bad_input(f"--compare can be given {limits.SAVED_SEARCHES} times.")
    searches: dict[str, str] = {}
    for each in typed:
        name, _, query = each.partition("=")
        form = SavedSearchForm({"name": name, "query": query or name})
        for field, [error, *_] in form.errors.items():
            raise bad_input(f"--compare {each[:100]}: {field}: {error}")
        if searches.setdefault(*form.cleaned_data.values()) != form.cleaned_data["query"]:
            raise bad_input(f"--compare has two searches named {name}.")
    return searches


def _require_allowed(summary: summaries.Summary, selection: Selection) -> None:
    if not summaries.allowed([summary], selection):
        other_ways = f"Use `summary videos`, or --channel. {channels_of(selection)}"
        raise bad_input(f"{Refusal.NOT_POOLED.label} {other_ways}", Refusal.NOT_POOLED)


def _report(reading: Reading, shortfall: str, language: str) -> bytes:
    reading = replace(reading, selection=periods.completed(reading.selection, reading.zone))
    _require_allowed(periods.PERIODS, reading.selection)
    with translation.override(language or settings.LANGUAGE_CODE):
        return Report(counted(summaries.REPORT, reading), shortfall).as_file()
