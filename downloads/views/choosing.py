"""Finding videos, and choosing among them before any comment is fetched."""

from typing import Any
from urllib.parse import urlencode

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_POST

from downloads import actions
from downloads.access import find, own_or_404
from downloads.keys import Key
from downloads.models import DownloadTask
from downloads.models.conditions import Conditions
from downloads.refusals import Refusal, Refused
from downloads.video_tables.listed import Choice
from downloads.views import headers, lists
from downloads.views.choosing_forms import ChosenForm, FindForm
from project.accounts.people import person
from project.web.browsers import is_for_fragment

POLL_SECONDS, POLL_SECONDS_IN_A_PAUSE = 1, 30


def search(request: HttpRequest) -> HttpResponse:
    """Opening it only fills the form in, so that no link spends a search."""
    form = FindForm(initial=request.GET.dict())
    if request.method == "POST" and (form := FindForm(request.POST)).is_valid():
        try:
            return redirect(form.submit(person(request)))
        except Refused as refusal:
            form.add_error("find", str(refusal))
    context = {"form": form, "daily_searches": settings.DAILY_SEARCHES, "topic": _sample_topic()}
    return render(request, "downloads/choice/find.html", context)


def _sample_topic() -> str:
    if not settings.DEMO:
        return ""
    from downloads.links.samples import TOPIC

    return TOPIC


def page(request: HttpRequest, listing: DownloadTask) -> HttpResponse:
    """The caller has checked that the person may open it."""
    context = _choice_context(request, listing) | headers.facts(request, listing)
    context |= {
        **headers.controls(request, listing),
        "seconds": POLL_SECONDS_IN_A_PAUSE if context["progress"].pause else POLL_SECONDS,
        "unread_lists": listing.explained_lists,
        "search_again": _to_search_again(listing),
        **(lists.history_beside(listing) if context["is_own"] else {}),
    }
    return render(request, "downloads/choice/page.html", context)


def _choice_context(request: HttpRequest, listing: DownloadTask) -> dict[str, Any]:
    return {
        "download": listing,
        "choice": Choice(listing, request.GET),
        "is_own": listing.user_id == request.user.pk,
        "file_form": ChosenForm.of(listing.readable_conditions or Conditions()),
        "daily_quota": settings.DAILY_QUOTA,
    }


def _to_search_again(listing: DownloadTask) -> str:
    """Return the address of the form, filled in as for this list, if that is of one search."""
    if len(listing.links) > 1 or not listing.queries:
        return ""
    zone, values = timezone.get_current_timezone(), {"find": listing.queries[0]}
    values |= FindForm.as_typed(listing.video_scope, listing.readable_conditions, zone)
    return f"{reverse('find')}?{urlencode(values)}"


@require_POST
def tick(request: HttpRequest, key: Key) -> HttpResponse:
    """Each tick is saved as it is made, with or without JavaScript."""
    listing, asked = own_or_404(person(request), find(key)), request.POST
    choice, on, off = Choice(listing, request.GET), asked.getlist("on"), asked.getlist("off")
    fragment = "".join(f"#video-{each}" for each in (on + off)[:1]) or "#choice"
    if asked.get("shown") and choice.form.is_valid():
        shown = [each.youtube_id for each in choice.found]
        everything = [each.youtube_id for each in choice.rows]
        changes = {"on": (shown, []), "off": ([], shown), "only": (shown, everything)}
        on, off = changes.get(asked["shown"], ([], []))
    try:
        actions.tick(person(request), listing, on, off)
    except Refused as refusal:
        messages.warning(request, str(refusal))
        return redirect(listing)
    if is_for_fragment(request):
        return render(request, "downloads/choice/table.html", _choice_context(request, listing))
    return redirect(_address(listing, choice) + fragment)


@require_POST
def fetch(request: HttpRequest, key: Key) -> HttpResponse:
    user = person(request)
    listing, form = own_or_404(user, find(key)), ChosenForm(request.POST)
    try:
        if not (form.is_valid() and (own := listing.readable_conditions)):
            raise Refused(Refusal.BAD_FILE_OPTIONS)
        conditions, digest = form.applied_to(own, user.pk), request.POST.get("digest", "")
        return redirect(actions.fetch_chosen(user, listing, conditions, digest=digest))
    except Refused as refusal:
        messages.warning(request, str(refusal))
    return redirect(_address(listing, Choice(listing, request.GET)))


def _address(listing: DownloadTask, choice: Choice) -> str:
    return f"{listing.get_absolute_url()}{'?' * bool(choice.params)}{urlencode(choice.params)}"
