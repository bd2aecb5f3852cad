"""The time zone in which a person's times are shown, filtered and exported."""

from collections.abc import Callable
from functools import cache
from zoneinfo import available_timezones

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from project.accounts.people import person
from project.models import Preferences
from project.web.redirects import local_path

Handler = Callable[[HttpRequest], HttpResponse]


def time_zone_of(user_id: int | None) -> str:
    chosen = Preferences.objects.filter(user_id=user_id).first() if user_id else None
    return chosen.time_zone if chosen else "UTC"


def time_zone_middleware(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        with timezone.override(time_zone_of(request.user.pk)):
            return get_response(request)

    return middleware


@cache
def _zones() -> list[tuple[str, str]]:
    places = sorted(name for name in available_timezones() if "/" in name and "Etc/" not in name)
    return [(name, name.replace("_", " ")) for name in ["UTC", *places]]


class TimeZoneForm(forms.Form):
    time_zone = forms.ChoiceField(label=gettext_lazy("Time zone"), choices=_zones)


def choose_time_zone(request: HttpRequest) -> HttpResponse:
    current = {"time_zone": timezone.get_current_timezone_name()}
    form = TimeZoneForm(request.POST or None, initial=current)
    if not form.is_valid():
        return render(request, "accounts/time_zone.html", {"form": form})
    Preferences.objects.update_or_create(user=person(request), defaults=form.cleaned_data)
    messages.success(request, _("Times are now in %(time_zone)s.") % form.cleaned_data)
    return HttpResponseRedirect(local_path(request.GET.get("next", "")) or reverse("home"))
