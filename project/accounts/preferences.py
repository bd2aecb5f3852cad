"""A person's language, and the time zone in which times are shown, filtered and exported."""

from functools import cache
from typing import Any
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo, available_timezones

from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.models import User
from django.contrib.auth.signals import user_logged_in
from django.dispatch import receiver
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect, QueryDict
from django.shortcuts import render
from django.urls import reverse
from django.utils import timezone, translation
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.i18n import set_language

from project import wall_clock
from project.accounts.people import person
from project.models import Preferences
from project.web.browsers import Handler
from project.web.local import local_path

# A form or a link with times in it names its page's zone, which another tab may since have changed.
PAGE_ZONE = "zone"
# The parameters that are minutes in that zone, and the instant that each stands for.
PERIOD = {"start": wall_clock.first_instant, "until": wall_clock.last_instant}


def time_zone_of(user_id: int | None) -> str:
    return Preferences.of(user_id).time_zone or settings.TIME_ZONE


def language_of(user_id: int | None) -> str:
    return Preferences.of(user_id).language or settings.LANGUAGE_CODE


def this_zone() -> dict[str, str]:
    """Return the parameter that keeps a link in the zone of the page that it is on."""
    return {PAGE_ZONE: wall_clock.zone_name()}


def middleware(get_response: Handler) -> Handler:
    def respond(request: HttpRequest) -> HttpResponse:
        with timezone.override(None):
            activate(request.user.pk, zone=_page_zone(request.GET))
            return get_response(request)

    return respond


def activate(user_id: int | None, *, zone: str | None = None) -> None:
    """Use the person's language and time zone for the rest of the request."""
    chosen = Preferences.of(user_id)
    if chosen.language:
        translation.activate(chosen.language)
    timezone.activate(zone or chosen.time_zone or settings.TIME_ZONE)


@login_not_required
def choose_language(request: HttpRequest) -> HttpResponse:
    """Django also keeps the language in a cookie, for the pages before sign-in."""
    if request.user.is_authenticated:
        _keep_language(person(request), request.POST.get("language", ""))
    return set_language(request)


@receiver(user_logged_in)
def _adopt_language(request: HttpRequest, user: User, **signal: Any) -> None:
    if not Preferences.of(user.pk).language:
        _keep_language(user, request.COOKIES.get(settings.LANGUAGE_COOKIE_NAME, ""))


def _keep_language(user: User, language: str) -> None:
    if language in dict(settings.LANGUAGES):
        Preferences.objects.update_or_create(user=user, defaults={"language": language})


def _page_zone(query: QueryDict) -> str | None:
    zone = query.get(PAGE_ZONE)
    return zone if zone and zone in dict(_zones()) else None


@cache
def _zones() -> list[tuple[str, str]]:
    places = sorted(name for name in available_timezones() if "/" in name and "Etc/" not in name)
    return [(name, name.replace("_", " ")) for name in ["UTC", *places]]


class TimeZoneForm(forms.Form):
    time_zone = forms.ChoiceField(label=gettext_lazy("Time zone"), choices=_zones)


def choose_time_zone(request: HttpRequest) -> HttpResponse:
    current = {"time_zone": wall_clock.zone_name()}
    form = TimeZoneForm(request.POST or None, initial=current)
    if not form.is_valid():
        return render(request, "accounts/time_zone.html", {"form": form})
    Preferences.objects.update_or_create(user=person(request), defaults=form.cleaned_data)
    messages.success(request, _("Times are now in %(time_zone)s.") % form.cleaned_data)
    address = local_path(request.GET.get("next", "")) or reverse("home")
    return HttpResponseRedirect(in_zone(address, form.cleaned_data["time_zone"]))


def in_zone(address: str, zone: str) -> str:
    """Return the page's address for another zone. Its period stays between the same instants."""
    parts = urlsplit(address)
    query = QueryDict(parts.query, mutable=True)
    old = _page_zone(query) or wall_clock.zone_name()
    query.pop(PAGE_ZONE, None)
    if period := {name: str(query[name]) for name in PERIOD if query.get(name)}:
        try:
            moved = _moved(period, ZoneInfo(old), ZoneInfo(zone)) | {PAGE_ZONE: zone}
        except (OverflowError, ValueError):  # The page keeps its zone.
            moved = {PAGE_ZONE: old}
        for name, value in moved.items():
            query[name] = value
    return parts._replace(query=query.urlencode()).geturl()


def _moved(period: dict[str, str], old: ZoneInfo, new: ZoneInfo) -> dict[str, str]:
    moved = {}
    for name, text in period.items():
        instant = PERIOD[name](wall_clock.parse(text), old)
        minute = wall_clock.reading(instant, new)
        if PERIOD[name](minute, new) != instant:
            raise ValueError(f"the clocks of {new} show {minute} twice")
        moved[name] = minute.strftime(wall_clock.MINUTE_FORMAT)
    return moved
