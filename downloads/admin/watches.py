from collections.abc import Iterable
from datetime import timedelta
from functools import partial
from typing import Any

from django.contrib import admin
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Count, QuerySet
from django.http import HttpRequest
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _

from downloads import actions, clock
from downloads.admin.actions import pause, resume
from downloads.models import DownloadTask, Watch
from project.accounts.people import person
from project.admin.lists import RecordsAdmin

UNITS = ["units_today", "units", "per_day"]


@admin.register(Watch)
class WatchAdmin(RecordsAdmin):
    actions = [pause, resume]
    list_display = ["id", "what", "person", "state", "videos", *UNITS]
    list_select_related = ["task__user", "task__title"]
    search_fields = ["task__user__username", "task__label", "task__title__text"]
    search_help_text = _("Search by person or name.")
    fields = ["what", "person", "state", "every", "created_at", "checked_at", *UNITS]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        today = DownloadTask.units_on(clock.quota_day(clock.now()), "task__")
        figures = {"video_count": Count("videos"), "today": today}
        watches: QuerySet[Any] = super().get_queryset(request).annotate(**figures)
        return watches

    def owned_by(self, people: Iterable[User]) -> QuerySet[Any]:
        return Watch.objects.filter(task__user__in=people)

    def get_deleted_objects(self, watches: Any, request: HttpRequest) -> Any:
        """Django's own list would name the row of each video."""
        names = [f"{each.task.name} ({each.task.user})" for each in watches]
        return names, {self.opts.verbose_name_plural: len(names)}, set(), []

    def log_deletions(self, request: HttpRequest, watches: Any) -> Any:
        """`actions.remove_watch` logs it."""

    def delete_model(self, request: HttpRequest, watch: Watch) -> None:
        """A watch is deleted in steps, which must not run inside the page's one transaction."""
        transaction.on_commit(partial(actions.remove_watch, person(request), watch))

    def delete_queryset(self, request: HttpRequest, watches: QuerySet[Any]) -> None:
        for watch in watches:
            self.delete_model(request, watch)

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
    def videos(self, watch: Any) -> str:
        return f"{watch.video_count:,}"

    @admin.display(description=_("units today"), ordering="today")
    def units_today(self, watch: Any) -> str:
        return f"{watch.today:,}"

    @admin.display(description=_("units in all"), ordering="task__units")
    def units(self, watch: Watch) -> str:
        return f"{watch.units:,}"

    @admin.display(description=_("units a day"))
    def per_day(self, watch: Watch) -> str:
        days = (timezone.now() - watch.created_at) / timedelta(days=1)
        return f"{watch.units / max(days, 1):,.0f}"
