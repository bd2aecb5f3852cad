"""Giving labels and notes from a page of comments."""

from urllib.parse import urlencode

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.html import format_html
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST

from downloads import limits
from downloads.comments.section import CODEBOOK, UNDO, Section
from downloads.comments.selection import Selection
from downloads.keys import Key
from downloads.labels import marking, reading, subjects
from downloads.labels.forms import NoteForm
from downloads.labels.strips import Strip
from downloads.models import Label, Memberships
from downloads.refusals import LabelRefusal, Refusal, Refused
from downloads.views.comments import section_or_404
from project.paging import number
from project.web.browsers import is_for_fragment


def number_in(request: HttpRequest, name: str) -> int:
    return number(request.POST.get(name, ""))


def label_or_refuse(memberships: Memberships, pk: int) -> Label:
    if not (label := memberships.labels.get(pk)) or label.drawing:
        raise Refused(LabelRefusal.LABEL_GONE)
    return label


def selection_as_shown(section: Section) -> Selection:
    """Whatever acts on all of a page's matches must get those, or nothing."""
    if not section.selection:
        raise Refused(Refusal.NO_STORED_COMMENTS)
    if section.has_replaced_copy or section.form.errors or section.has_other_matches:
        raise Refused(LabelRefusal.PAGE_OUTDATED)
    return section.selection


def back(request: HttpRequest) -> HttpResponse:
    address = request.POST.get("next", "")
    is_here = address.startswith("/") and url_has_allowed_host_and_scheme(address, None)
    return redirect(address if is_here else "home")


@require_POST
def annotate(request: HttpRequest) -> HttpResponse:
    """Each button says which state it wants, so a press from an outdated tab undoes nothing."""
    memberships, settles = Memberships(request.user.pk), "settles" in request.POST
    try:
        subject = subjects.from_ticket(request.POST.get("comment", ""), request.user.pk)
        if not (coder := memberships.own.get(number_in(request, "codebook"))):
            raise Refused(LabelRefusal.LABEL_GONE)
        for name, action in (("give", marking.give), ("take", marking.take)):
            if name in request.POST:
                label = label_or_refuse(memberships, number_in(request, name))
                action(request.user.pk, label, [subject], settles=settles)
        if "text" in request.POST:
            if not (form := NoteForm(request.POST)).is_valid():
                raise Refused(LabelRefusal.BAD_NOTE, limit=f"{limits.NOTE_CHARACTERS:,}")
            marking.add_note(request.user.pk, coder.codebook, subject, form.cleaned_data["text"])
        if "delete_note" in request.POST:
            marking.delete_note(request.user.pk, number_in(request, "delete_note"))
    except Refused as refusal:
        return _refuse(request, refusal)
    if not is_for_fragment(request):
        return back(request)
    annotated = reading.read(memberships, [subject])[subject]
    strip = Strip(annotated, memberships, coder.codebook, settles)
    return render(
        request, "downloads/labels/strip.html", {"strip": strip, "next": request.POST.get("next")}
    )


def _refuse(request: HttpRequest, refusal: Refused) -> HttpResponse:
    """The strip stays as it is, with any note that was typed into it."""
    if not is_for_fragment(request):
        messages.warning(request, str(refusal))
        return back(request)
    said = format_html('<p class="errorlist" role="alert">{}</p>', refusal)
    return HttpResponse(said, headers={"HX-Reswap": "beforeend"})


@require_POST
def label_all(request: HttpRequest, key: Key) -> HttpResponse:
    section = section_or_404(request, key, request.GET)
    try:
        label = label_or_refuse(section.memberships, number_in(request, "give"))
        bulk = marking.give_to_all(request.user.pk, label, selection_as_shown(section))
    except Refused as refusal:
        messages.warning(request, str(refusal))
        return redirect(section.page_address)
    if not bulk.comments:
        messages.info(request, _("Nothing was changed: you had labelled them all already."))
        return redirect(section.page_address)
    query = urlencode(section.params | {CODEBOOK: label.codebook.title, UNDO: bulk.code})
    return redirect(f"{section.download.get_absolute_url()}?{query}#comments")


@require_POST
def undo(request: HttpRequest) -> HttpResponse:
    taken = marking.undo(request.user.pk, number_in(request, "undo"))
    said = ngettext("%(number)s label was taken off.", "%(number)s labels were taken off.", taken)
    messages.success(request, said % {"number": f"{taken:,}"})
    return back(request)
