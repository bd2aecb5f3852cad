from datetime import timedelta
from typing import Any

from django.contrib import admin
from django.db.models import Count, QuerySet
from django.http import HttpRequest
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _
from django.utils.translation import gettext_noop

from downloads import queue
from downloads.admin.actions import apply
from downloads.models import Watch
from downloads.models.watch import PausedBy
from project.accounts.people import is_deleting_a_person
from project.admin import log
from project.admin.lists import RecordsAdmin


@admin.action(description=_("Pause the selected"), permissions=["change"])
def pause(model_admin: admin.ModelAdmin, request: HttpRequest, watches: QuerySet[Watch]) -> None:
    apply(request, list(watches), _pause, gettext_noop("Paused"))


@admin.action(description=_("Resume the selected"), permissions=["change"])
def resume(model_admin: admin.ModelAdmin, request: HttpRequest, watches: QuerySet[Watch]) -> None:
    apply(request, list(watches), _resume, gettext_noop("Resumed"))


def _pause(user: Any, watch: Watch) -> None:
    queue.pause_watch(watch, PausedBy.STAFF)
    log.record(user, [watch], "Paused")


def _resume(user: Any, watch: Watch) -> None:
    queue.resume_watch(watch, PausedBy.STAFF)
    log.record(user, [watch], "Resumed")


@admin.register(Watch)
class WatchAdmin(RecordsAdmin):
    actions = [pause, resume]
    list_display = [
        "id",
        "what",
        "person",
        "per_day",
        "last_units",
        "units",
        "state",
        "videos",
    ]
    list_select_related = ["task__user", "task__title"]
    search_fields = ["task__user__username", "task__label", "task__title__text"]
    search_help_text = _("Search by person or name.")
    fields = [
        "what",
        "person",
        "state",
        "every",
        "created_at",
        "checked_at",
        "last_units",
        "per_day",
        "units",
    ]

    def has_delete_permission(self, request: HttpRequest, obj: Watch | None = None) -> bool:
        return is_deleting_a_person(request)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        watches: QuerySet[Any] = super().get_queryset(request).annotate(video_count=Count("videos"))
        return watches

    @admin.display(description=_("name"))
    def what(self, watch: Watch) -> str:
        return format_html('<a href="{}">{}</a>', watch.get_absolute_url(), watch.task.name)

    @admin.display(description=_("person"), ordering="task__user__username")
    def person(self, watch: Watch) -> str:
        return watch.task.user.username

    @admin.display(description=_("status"))
    def state(self, watch: Watch) -> str:
        return render_to_string("downloads/watches/badge.html", {"watch": watch})

    @admin.display(description=_("videos"), ordering="video_count")
    def videos(self, watch: Any) -> int:
        return int(watch.video_count or 0)

    @admin.display(description=_("units a day"))
    def per_day(self, watch: Watch) -> int:
        return round(watch.units / max((timezone.now() - watch.created_at) / timedelta(days=1), 1))
