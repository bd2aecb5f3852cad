"""A person's watches: their list, the page of one, and what can be done with one."""

from collections.abc import Callable
from typing import Any
from urllib.parse import urlencode

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST

from downloads import actions, clock, limits
from downloads.access import find, may_view_all, own_or_404, own_watch_or_404
from downloads.comments.changes import Counts, unseen_by_watch
from downloads.comments.forms import FilterForm
from downloads.comments.listing import PLACES
from downloads.comments.section import Section
from downloads.forms import EveryForm, WatchForm
from downloads.keys import Key
from downloads.models import SavedSearch, Subscription, Watch
from downloads.models.conditions import ANY_CHANGE
from downloads.reasons import Reason
from downloads.refusals import Refused
from downloads.views import pages
from downloads.views.comments import section_or_404
from downloads.views.forms import typed_into
from project.accounts import addresses
from project.accounts.people import person


def overview(request: HttpRequest) -> HttpResponse:
    context = {"watches": with_news(request.user.pk), "limit": limits.WATCHES_PER_PERSON}
    return render(request, "downloads/watches/list.html", context)


def with_news(user_id: int | None) -> list[tuple[Watch, list[str]]]:
    """Return each watch with its unseen changes: failing ones first, then those with most news."""
    own = Watch.objects.of(user_id)
    unseen = unseen_by_watch(own)
    in_order = sorted(own, key=lambda each: (each.is_failing, unseen[each.pk]), reverse=True)
    return [(each, _in_words(unseen[each.pk])) for each in in_order]


def _in_words(counts: Counts) -> list[str]:
    phrases = [
        ngettext("%(number)s new comment", "%(number)s new comments", counts.new or 0),
        _("%(number)s edited"),
        _("%(number)s removed"),
    ]
    return [phrase % {"number": f"{n:,}"} for phrase, n in zip(phrases, counts, strict=True) if n]


def detail(request: HttpRequest, pk: int) -> HttpResponse:
    section = section_or_404(request, Key("watch", pk), request.GET)
    if moved := pages.in_own_zone(request, section):
        return moved
    section = _opened(request, section.download.watch, section)
    return render(request, "downloads/page.html", _context(request, section))


def status(request: HttpRequest, pk: int) -> HttpResponse:
    section = section_or_404(request, Key("watch", pk), request.GET)
    return pages.render_status(request, _context(request, section))


def _opened(request: HttpRequest, watch: Watch, section: Section) -> Section:
    """Note the owner's visit. Unless the address asks for something, what is new comes first."""
    if watch.task.user_id != request.user.pk:  # Nobody else's visits are known.
        return section
    asks_for_something = request.GET.keys() & {*FilterForm.base_fields, *PLACES}
    if section.part.is_narrowed or (asks_for_something and not _shows_all_unseen(section, watch)):
        return section
    watch.note_visit(section.provenance.latest, clock.now())
    if asks_for_something or not (section.change_counts and section.change_counts.total):
        return section
    data = request.GET.copy()
    data.update({"changes": ANY_CHANGE, "changed_after": watch.shown_since.isoformat()})
    return section.asked_with(data)


def _shows_all_unseen(section: Section, watch: Watch) -> bool:
    filters = section.conditions.filters
    reaches_back = not filters.changed_after or filters.changed_after <= watch.seen_until
    return filters.changes == ANY_CHANGE and reaches_back and not section.has_typed_filters


def _context(request: HttpRequest, section: Section) -> dict[str, Any]:
    watch = section.download.watch
    # The header's first line gives this reason, which is not about any one list.
    said = watch.reason if watch.outcome and watch.reason == Reason.LIST_TOO_LONG else ""
    context = pages.shared_context(request, section, reason_said=said) | {
        "header": "downloads/watches/header.html",
        "watch": watch,
    }
    if context["is_own"]:
        return context | _settings(request, watch)
    # A share opens the comments, and not the schedule or the cost.
    return context | {"is_reader": not may_view_all(request.user)}


def _settings(request: HttpRequest, watch: Watch) -> dict[str, Any]:
    initial = {name: getattr(watch, name) for name in WatchForm.base_fields}
    was_refused = "mail_query" in request.GET
    searches = SavedSearch.of(request.user.pk)
    digests = Subscription.objects.filter(user=request.user.pk, digests=True)
    gets_digests = digests.exists() and addresses.is_confirmed(person(request))
    return {
        "watch_form": WatchForm(
            request.GET if was_refused else None, initial=initial, searches=searches
        ),
        "lacks_digests": settings.EMAIL_URL and not gets_digests,
    }


@require_POST
def add(request: HttpRequest, key: Key) -> HttpResponse:
    download, form = own_or_404(person(request), find(key)), EveryForm(request.POST)
    if not _is_valid(request, form):
        return redirect(download)
    try:
        watch, is_new = actions.watch(person(request), download, form.cleaned_data["every"])
    except Refused as refusal:
        messages.error(request, str(refusal))
        return redirect(download)
    messages.success(
        request,
        _("You are now watching this.")
        if is_new
        else _("You were watching this already. It is now checked as often as you chose."),
    )
    return redirect(watch)


@require_POST
def check(request: HttpRequest, pk: int) -> HttpResponse:
    return _act(request, pk, actions.check)


@require_POST
def pause(request: HttpRequest, pk: int) -> HttpResponse:
    return _act(request, pk, actions.pause_watch)


@require_POST
def resume(request: HttpRequest, pk: int) -> HttpResponse:
    return _act(request, pk, actions.resume_watch)


@require_POST
def change(request: HttpRequest, pk: int) -> HttpResponse:
    watch = own_watch_or_404(person(request), pk)
    form = WatchForm(request.POST, searches=SavedSearch.of(request.user.pk))
    if not _is_valid(request, form):
        return redirect(f"{watch.get_absolute_url()}?{urlencode(typed_into(form))}")
    actions.change_watch(person(request), watch, **form.cleaned_data)
    messages.success(request, _("The watch's settings are saved."))
    return redirect(watch)


def remove(request: HttpRequest, pk: int) -> HttpResponse:
    watch = own_watch_or_404(person(request), pk)
    if request.method != "POST":
        return render(request, "downloads/watches/remove.html", {"watch": watch})
    try:
        actions.remove_watch(person(request), watch)
    except Refused as refusal:
        messages.warning(request, str(refusal))
        return redirect(watch)
    messages.success(request, _("The watch is removed."))
    return redirect("watches")


def _is_valid(request: HttpRequest, form: EveryForm) -> bool:
    for errors in form.errors.values():
        messages.error(request, " ".join([_("Nothing was changed."), *map(str, errors)]))
    return form.is_valid()


def _act(request: HttpRequest, pk: int, action: Callable[[User, Watch], object]) -> HttpResponse:
    watch = own_watch_or_404(person(request), pk)
    try:
        action(person(request), watch)
    except Refused as refusal:
        messages.warning(request, str(refusal))
    return redirect(watch)
