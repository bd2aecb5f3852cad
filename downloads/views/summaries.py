"""The pages that count a download's comments: the Overview, Compare and the report."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import wraps
from io import BytesIO
from typing import Any
from zoneinfo import ZoneInfo

from django.contrib import messages
from django.http import FileResponse, Http404, HttpRequest, QueryDict
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from downloads import summaries
from downloads.access import COPY, require
from downloads.comments.section import Section
from downloads.exports import names, summary_files
from downloads.exports.contents import shortfall_of
from downloads.exports.report import Report
from downloads.forms import SavedSearchForm
from downloads.keys import Key
from downloads.models import SavedSearch
from downloads.refusals import Refused
from downloads.summaries import Reading, Summary, keeping, periods
from downloads.summaries.showing import Shown, counted
from downloads.views.comments import section_or_404
from project.accounts.people import person
from project.paging import Page, number
from project.wall_clock import zone_name

LINES_PER_PAGE = 100
SAVE = "save"  # The parameter that asks for a file in place of the page.


class NotCounted(Exception):
    """The page shows why, in place of its figures."""

    def __init__(self, **why: Any) -> None:
        self.why = why


def counting_page(tab: str) -> Callable[..., Callable[..., HttpResponseBase]]:
    """Make a view of a function that takes a section, and gives a file or its page's values."""

    def decorate(make: Callable[..., Any]) -> Callable[..., HttpResponseBase]:
        @wraps(make)
        def view(request: HttpRequest, key: Key, **more: str) -> HttpResponseBase:
            section = section_or_404(request, key, _without(request.GET, "up_to"))
            if not section.selection:
                return redirect(section.page_address)  # That page says why there are no comments.
            try:
                made = {} if section.form.errors else make(request, section, **more)
            except NotCounted as hindrance:
                made = hindrance.why
            except Refused as refusal:
                made = {"refusal": str(refusal)}
            if isinstance(made, HttpResponseBase):
                return made
            if SAVE in request.GET:  # The page polls its own address, which must stay a page.
                messages.info(request, _("There is nothing to save yet."))
                return redirect(f"{request.path}?{_without(request.GET, SAVE).urlencode()}")
            address = section.download.get_absolute_url()
            shared = {
                "download": section.download,
                "section": section,
                "tab": tab,
                "address": address,
                "here": request.path.removeprefix(address),
                "params": section.typed_params,
                "may_copy": request.user.has_perm(COPY, section.download),
            }
            return render(request, f"downloads/summaries/{make.__name__}.html", shared | made)

        return view

    return decorate


def _without(query: QueryDict, name: str) -> QueryDict:
    rest = query.copy()
    rest.pop(name, None)
    return rest


def _reading(section: Section, searches: dict[str, str] | None = None) -> Reading:
    assert section.selection
    return Reading(section.selection, ZoneInfo(zone_name()), searches or {})


def _counted(section: Section, wanted: Sequence[Summary], reading: Reading) -> dict[str, Shown]:
    if any(each.is_pooled for each in wanted) and not summaries.may_pool(reading.selection):
        raise NotCounted(channels=reading.selection.channels)
    found = keeping.ask(summaries.allowed(wanted, reading.selection), reading, section.part)
    if isinstance(found, keeping.Waiting):
        raise NotCounted(waiting=found)
    return found


@counting_page("overview")
def overview(request: HttpRequest, section: Section) -> dict[str, Any]:
    found = _counted(section, summaries.OVERVIEW, reading := _reading(section))
    # They are counted apart, or each new label would have everything counted again.
    return {"found": found | counted([summaries.LABELS], reading)}


@counting_page("overview")
def whole(request: HttpRequest, section: Section, kind: str) -> object:
    """All lines of one of the Overview's summaries. They are counted and kept with the others."""
    if summaries.ALL.get(kind) not in summaries.OVERVIEW:
        raise Http404
    reading = _reading(section)
    found = _counted(section, summaries.OVERVIEW, reading)
    summaries.require_allowed(summaries.ALL[kind], reading.selection)
    return _table(request, section, found[kind])


@counting_page("compare")
def compare(request: HttpRequest, section: Section) -> object:
    ways = ["videos"] * (section.is_batch and not section.part.video) + ["months", "labels"]
    summary = summaries.ALL[way if (way := request.GET.get("by", "")) in ways else ways[0]]
    searches = SavedSearch.of(request.user.pk)
    typed = {name: request.GET.get(name) for name in SavedSearchForm.base_fields}
    form = SavedSearchForm(typed if "refused" in request.GET else None, initial=typed)
    own = {"by": summary.name, "searches": searches, "search_form": form}
    try:
        shown = _counted(section, [summary], _reading(section, searches))[summary.name]
    except NotCounted as hindrance:
        raise NotCounted(**own, **hindrance.why) from hindrance
    made = _table(request, section, shown, by=summary.name)
    return made | own if isinstance(made, dict) else made


def _table(
    request: HttpRequest, section: Section, shown: Shown, **kept: str
) -> dict[str, Any] | HttpResponseBase:
    if SAVE in request.GET:
        summary_files.write(shown, _shortfall(section), "xlsx", out := BytesIO())
        return _attachment(request, section, out.getvalue(), f"{shown.summary.name}.xlsx")
    start = number(request.GET.get("from_line", ""))
    end, has_more = start + LINES_PER_PAGE, start + LINES_PER_PAGE < len(shown.table.lines)
    earlier = {"from_line": start - LINES_PER_PAGE} if start > LINES_PER_PAGE else None
    page = Page(
        shown.rows(start, end), not start, {"from_line": end} if has_more else None, earlier
    )
    return {"shown": shown, "page": page, "kept": section.params | kept}


@counting_page("report")
def report(request: HttpRequest, section: Section) -> object:
    reading = _reading(section)
    selection = periods.completed(reading.selection, reading.zone)
    found = _counted(section, summaries.REPORT, replace(reading, selection=selection))
    address = section.download.get_absolute_url()
    made = Report(found, _shortfall(section), address, section.typed_params)
    if SAVE not in request.GET:
        return made.context() | {"period": made.period}
    content = replace(made, address=request.build_absolute_uri(address)).as_file()
    return _attachment(request, section, content, f"report {made.period['until'][:10]}.html")


def _shortfall(section: Section) -> str:
    assert section.selection
    return shortfall_of(section.download, section.selection.excerpts, section.part)


def _attachment(
    request: HttpRequest, section: Section, content: bytes, ending: str
) -> FileResponse:
    require(person(request), COPY, section.download)
    name = names.summary_name(section.download, ending, is_partial=bool(_shortfall(section)))
    return FileResponse(BytesIO(content), as_attachment=True, filename=name)
