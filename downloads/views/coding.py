"""A download's tab of labels: progress, samples, agreement, coding one by one, and uploads."""

from collections.abc import Callable
from functools import wraps
from typing import Any, BinaryIO, cast
from urllib.parse import urlencode

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from downloads.comments.section import CODEBOOK, Section
from downloads.comments.selection import Selection
from downloads.exports import samples
from downloads.keys import Key
from downloads.labels import agreement, filled_in, importing
from downloads.labels.coding import Coding
from downloads.labels.forms import LabelForm
from downloads.models import Codebook, Label
from downloads.refusals import LabelRefusal, Refused
from downloads.views.comments import section_or_404
from downloads.views.labelling import number_in, selection_as_shown
from project.accounts.people import person
from project.paging import number

ROWS_SHOWN = 100  # Of an upload's changes, and of its unused rows.


def _context(section: Section, **more: object) -> dict[str, Any]:
    return {"download": section.download, "section": section, "codebook": section.codebook, **more}


def _coding(section: Section) -> Coding:
    assert section.selection
    return Coding(section.selection, section.codebook, section.memberships, section.settles)


def _tab_address(section: Section, params: dict[str, str] | None = None) -> str:
    query = urlencode(section.params if params is None else params)
    return f"{section.download.get_absolute_url()}labels/?{query}"


def tab(request: HttpRequest, key: Key) -> HttpResponse:
    section = section_or_404(request, key, request.GET)
    if not section.selection:
        return redirect(section.page_address)  # That page says why there are no comments.
    context = _context(section, tab="labels", here="labels/")
    if not section.form.errors:
        context |= _figures(section, section.selection)
    return render(request, "downloads/labels/tab.html", context)


def _figures(section: Section, selection: Selection) -> dict[str, Any]:
    """A sample is saved before it is coded, since every label or link could draw another."""
    codebook, memberships, filters = (
        section.codebook,
        section.memberships,
        section.conditions.filters,
    )
    holders = memberships.holders(codebook.labels.all(), filters.labelled_by)
    here = set(selection.matches.labelled(set[int]().union(*holders.values())).column("label_key"))

    def how(sample: Label) -> str:
        drawing = sample.drawn.shown(has_pseudonyms=bool(selection.pseudonyms))
        return samples.in_words(drawing._replace(name=""))

    figures: dict[str, Any] = {
        "samples": [(each, len(holders[each] & here), how(each)) for each in codebook.samples],
        "drawn": samples.can_be_saved(selection) and samples.in_words(selection.drawings[-1]),
    }
    if not filters.sample:
        figures["coding"] = _coding(section)
        figures["counts"] = [(each, len(holders[each] & here)) for each in codebook.choices]
    if not (filters.sample or codebook.is_blind):
        figures["agreement"] = agreement.measure(selection, codebook, memberships)
    return figures


def code(request: HttpRequest, key: Key) -> HttpResponse:
    """Without `at`, it goes to the next comment that is left, so that Back and reload stay put."""
    section = section_or_404(request, key, request.GET)
    if not section.selection or section.form.errors or section.conditions.filters.sample:
        return redirect(_tab_address(section))
    coding, params = _coding(section), section.params | {CODEBOOK: section.codebook.title}
    at, past = (number(request.GET.get(name, "")) for name in ("at", "past"))
    if not (comment := coding.find(at)):
        if following := coding.next_left(coding.find(past)):
            return redirect(f"{request.path}?{urlencode(params | {'at': following.pk})}")
        messages.success(request, _("None of these comments is left."))
        return redirect(_tab_address(section, params))
    previous, following = coding.neighbours(comment)
    context = _context(
        section,
        coding=coding,
        params=params,
        comment=section.selection.shown([comment])[comment.pk],
        thread=coding.thread_of(comment),
        previous=previous,
        following=following,
    )
    return render(request, "downloads/labels/code.html", context)


Action = Callable[[HttpRequest, Section, Codebook], HttpResponse]


def _from_the_tab(action: Action) -> Callable[..., HttpResponse]:
    """The form names its codebook by key, since another tab may have changed the usual one."""

    @require_POST
    @wraps(action)
    def view(request: HttpRequest, key: Key) -> HttpResponse:
        section = section_or_404(request, key, request.GET)
        try:
            if not (coder := section.memberships.own.get(number_in(request, "codebook"))):
                raise Refused(LabelRefusal.LABEL_GONE)
            return action(request, section, coder.codebook)
        except Refused as refusal:
            messages.error(request, str(refusal))
            return redirect(_tab_address(section))

    return view


@_from_the_tab
def save_sample(request: HttpRequest, section: Section, codebook: Codebook) -> HttpResponse:
    if not (form := LabelForm({"name": request.POST.get("name")})).is_valid():
        messages.error(request, str(form.errors["name"][0]))
        return redirect(_tab_address(section))
    name = form.cleaned_data["name"]
    samples.save(person(request).pk, codebook, name, selection_as_shown(section))
    messages.success(request, _("The sample is saved. It keeps these comments when more arrive."))
    return redirect(_tab_address(section, {"label": f"{codebook.title}: {name}"}))


@_from_the_tab
def upload(request: HttpRequest, section: Section, codebook: Codebook) -> HttpResponse:
    """The first request shows what the file would change, and the second does it."""
    if "plan" in request.POST:
        steps = importing.unsealed(request.POST["plan"], request.user.pk)
        importing.apply(steps, section.memberships, with_copied="copied" in request.POST)
        messages.success(request, _("The labels are saved."))
        return redirect(_tab_address(section))
    if not (section.selection and "file" in request.FILES):
        return redirect(_tab_address(section))
    rows = filled_in.read(cast(BinaryIO, request.FILES["file"]), codebook.title)
    plan = importing.Plan.of(rows, codebook, section.whole.context(), section.memberships)
    context = _context(
        section,
        plan=plan,
        changes=plan.changes[:ROWS_SHOWN],
        unused=plan.unused[:ROWS_SHOWN],
        sealed=importing.sealed(plan, request.user.pk),
    )
    return render(request, "downloads/labels/upload.html", context | {"codebook": codebook})
