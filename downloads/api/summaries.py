"""What is counted from a download's comments, and the searches that are compared."""

from typing import Any, Literal
from urllib.parse import urlencode
from zoneinfo import ZoneInfo

from django.http import Http404, HttpRequest, HttpResponse
from ninja import Query, Router, Status
from pydantic import BaseModel, Field

from downloads import formats, summaries
from downloads.access import COPY, OPEN
from downloads.api.comments import select_to_count, warnings_of, with_comments_or_404
from downloads.api.downloads import FILE, Id
from downloads.api.errors import or_errors, valid
from downloads.api.inputs import Input, Parameters, SummaryFilters
from downloads.api.outputs import Paged, Reason, url_of
from downloads.exports import results
from downloads.exports.contents import shortfall_of
from downloads.exports.report import Report
from downloads.formats import jsonl
from downloads.forms import SavedSearchForm
from downloads.models import SavedSearch
from downloads.models.excerpt import Part
from downloads.summaries import Reading, keeping, periods, searches
from downloads.summaries.showing import narrowed
from project.accounts.people import person
from project.wall_clock import zone_name

router = Router(tags=["summaries"])

Kind: Any = Literal[tuple(summaries.ALL)]


class Counting(BaseModel):
    percent: int = Field(description="A worker is counting. Send the same request again.")


class Lines(BaseModel):
    items: list[dict[str, Any]] = Field(
        description="Each has `value`, `comments`, the summary's other columns and `comments_url`."
    )
    columns: dict[str, formats.Kind] = Field(description="The kind of each but `comments_url`.")
    is_cut: bool = Field(description="There are more lines, each with fewer comments.")
    is_partial: bool = Field(description="Whether comments are missing, or are still to come.")
    warnings: list[Reason] = Field(description="Why the filters or the lines may mislead.")


class Search(Input):
    name: str
    query: str


class SearchName(Parameters):
    name: str


def _reading(
    request: HttpRequest, id: str, asked: SummaryFilters, right: str
) -> tuple[Reading, Part]:
    download = with_comments_or_404(request, id, right)
    selection, part = select_to_count(person(request), download, asked)
    return Reading(selection, ZoneInfo(zone_name())), part


@router.get("/downloads/{id}/summaries/{kind}", response=or_errors({200: Lines, 202: Counting}))
def get_summary(request: HttpRequest, id: Id, kind: Kind, asked: Query[SummaryFilters]) -> Status:
    """The counts are this site's own, and not YouTube's."""
    (reading, part), summary = _reading(request, id, asked, OPEN), summaries.ALL[kind]
    selection, download = reading.selection, reading.selection.download
    assert download
    summaries.require_allowed(summary, selection)
    reading.searches = SavedSearch.of(request.user.pk) if summary.compares else {}
    if isinstance(found := keeping.ask([summary], reading, part), keeping.Waiting):
        return Status(202, Counting(percent=found.percent))
    shown, address = found[kind], url_of(request, "list_comments", download)
    rows = shown.rows()
    records = jsonl.records(shown.values(rows), shown.columns, reading.zone)
    urls = (f"{address}?{urlencode(narrowed(request.GET.dict(), e.filters))}" for e in rows)
    # The comments there would have real names, and so none of the lines' pseudonyms.
    items = [
        record | {"comments_url": None if "pseudonyms" in request.GET else url}
        for record, url in zip(records, urls, strict=True)
    ]
    is_partial = bool(shortfall_of(download, selection.excerpts, part))
    warnings = warnings_of(selection) + [Reason(**each) for each in results.cut(shown)]
    told = {"is_cut": shown.table.is_cut, "is_partial": is_partial, "warnings": warnings}
    return Status(200, {"items": items, "columns": results.kinds_of(shown.columns), **told})


@router.get(
    "/downloads/{id}/report",
    response=or_errors({202: Counting}),
    openapi_extra={"responses": {200: FILE}},
)
def get_report(request: HttpRequest, id: Id, asked: Query[SummaryFilters]) -> Status | HttpResponse:
    """One HTML file, on the period from `start` to `until` or else on the latest week."""
    reading, part = _reading(request, id, asked, COPY)
    selection = reading.selection = periods.completed(reading.selection, reading.zone)
    assert selection.download
    summaries.require_allowed(periods.PERIODS, selection)
    if isinstance(found := keeping.ask(summaries.REPORT, reading, part), keeping.Waiting):
        return Status(202, Counting(percent=found.percent))
    shortfall = shortfall_of(selection.download, selection.excerpts, part)
    content = Report(found, shortfall).as_file()
    return HttpResponse(
        content, headers={"Content-Disposition": 'attachment; filename="report.html"'}
    )


@router.get("/searches", response=or_errors({200: Paged[Search]}))
def list_searches(request: HttpRequest) -> Paged[Search]:
    """The account's saved searches. The summaries `videos` and `months` have columns for each."""
    saved = SavedSearch.of(request.user.pk).items()
    return Paged[Search](items=[Search(name=name, query=query) for name, query in saved], next=None)


@router.post("/searches", response=or_errors({200: Search}))
def save_search(request: HttpRequest, body: Search) -> Search:
    """A name that is taken gets the new query."""
    cleaned = valid(SavedSearchForm(body.given())).cleaned_data
    searches.save(person(request).pk, **cleaned)
    return Search(**cleaned)


@router.delete("/searches", response=or_errors({204: None}))
def remove_search(request: HttpRequest, asked: Query[SearchName]) -> Status:
    if not searches.remove(person(request).pk, asked.name):
        raise Http404
    return Status(204, None)
