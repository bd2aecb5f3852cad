"""The page on which superusers replace the API key, and say what its project may do."""

from typing import Any

from django.conf import settings
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import URLPattern, path
from django.utils.decorators import method_decorator
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from downloads import queue
from downloads.setup import checking
from downloads.setup.forms import KeyForm
from downloads.slices.api_use import proxy_for
from project import api_key, derived_data
from project.accounts.people import person
from project.admin import log
from project.models import StoredKey

PAGE = "project_storedkey_changelist"  # The name by which the admin's index links to a model.


@admin.register(StoredKey)
class KeyAdmin(admin.ModelAdmin):
    def get_urls(self) -> list[URLPattern]:
        guarded = self.admin_site.admin_view
        return [
            path("", guarded(self.changelist_view), name=PAGE),
            path(
                "derived-data/", guarded(require_POST(self.derived_data_view)), name="derived-data"
            ),
        ]

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return person(request).is_superuser and not settings.DEMO

    def get_model_perms(self, request: HttpRequest) -> dict[str, bool]:
        return {"change": self.has_change_permission(request)}

    def derived_data_view(self, request: HttpRequest) -> HttpResponse:
        if not self.has_change_permission(request):
            raise PermissionDenied
        row = derived_data.store(allowed="allowed" in request.POST)
        done = gettext_noop("Turned on") if row.is_allowed else gettext_noop("Turned off")
        log.record(person(request), [row], done)
        messages.success(request, _("Your choice is saved."))
        return redirect(f"admin:{PAGE}")

    @method_decorator(sensitive_post_parameters())
    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        if not self.has_change_permission(request):
            raise PermissionDenied
        kept = api_key.stored()
        form = KeyForm(request.POST or None, checking.check, kept)
        if form.is_valid() and form.verdict:
            row = queue.replace_key(form.credentials, form.verdict.units)
            log.record(person(request), [row], gettext_noop("Replaced"))
            told = _("%(finding)s It is stored.") % {"finding": form.verdict.finding}
            messages.add_message(request, form.verdict.level, told)
            return redirect(f"admin:{PAGE}")
        context = {
            "title": self.opts.verbose_name,
            "form": form,
            "stored": StoredKey.objects.first(),
            "is_readable": bool(kept.key),
            "environment_wins": bool(settings.YOUTUBE_API_KEY),
            "proxy": proxy_for(api_key.current()),
            "derives": derived_data.is_allowed(),
            "derives_by_environment": settings.DERIVED_DATA is not None,
        }
        return render(request, "admin/key.html", self.admin_site.each_context(request) | context)
