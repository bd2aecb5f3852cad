"""What a person keeps for all their downloads, and changes from the page of one."""

from urllib.parse import urlencode

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from downloads.comments import muting
from downloads.comments.section import Section
from downloads.forms import SavedSearchForm
from downloads.keys import Key
from downloads.refusals import Refusal, Refused
from downloads.summaries import searches
from downloads.views.comments import section_or_404
from downloads.views.forms import typed_into
from project.accounts.people import person
from project.paging import number


@require_POST
def mute(request: HttpRequest, key: Key) -> HttpResponse:
    """The button that was pressed says what to do, and has a comment's key."""
    action = next((each for each in (*muting.KINDS, "unmute") if each in request.POST), "")
    pk = number(request.POST.get(action, ""))
    data, is_from_overview = request.GET.copy(), "overview" in request.POST
    data["at"] = str(pk)
    section = section_or_404(request, key, data)
    try:
        messages.success(request, _change_mutes(request, section, action, pk))
    except Refused as refusal:
        messages.warning(request, str(refusal))
    overview = f"{section.download.get_absolute_url()}summary/?{urlencode(section.params)}"
    return redirect(overview if is_from_overview else section.page_address)


def _change_mutes(request: HttpRequest, section: Section, action: str, pk: int) -> str:
    if "unmute_all" in request.POST:
        muting.unmute_all(person(request).pk)
        return _("Nothing is muted any more.")
    if not (section.with_muted and action):
        raise Refused(Refusal.COMMENT_GONE)
    if action == "unmute":
        muting.unmute(section.with_muted, pk)
        return _("Unmuted.")
    muting.mute(section.with_muted, pk, action)
    return _("Muted, for you alone and in all your downloads.")


@require_POST
def save_search(request: HttpRequest, key: Key) -> HttpResponse:
    section, form = section_or_404(request, key, request.GET), SavedSearchForm(request.POST)
    # A name in the address keeps the form open.
    params = section.params | {"by": request.GET.get("by", ""), "name": ""}
    try:
        if "remove" in request.POST:
            searches.remove(person(request).pk, request.POST["remove"])
        elif form.is_valid():
            searches.save(person(request).pk, **form.cleaned_data)
        else:
            params |= typed_into(form) | {"refused": "1"}
    except Refused as refusal:
        messages.warning(request, str(refusal))
    return redirect(f"{section.download.get_absolute_url()}compare/?{urlencode(params)}")
