from collections.abc import Callable
from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, path
from django.utils.html import format_html
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from downloads import queue
from downloads.admin.dates import IndexedDates
from downloads.admin.work import WorkAdmin
from downloads.clock import with_zone
from downloads.models import DownloadTask, QueueControl
from downloads.reasons import Reason


class ReasonFilter(admin.SimpleListFilter):
    title = _("reason")
    parameter_name = "reason"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return [
            ("partial", _("Partial")),
            (Reason.COMMENTS_DISABLED, _("Comments off")),
            (Reason.VIDEO_NOT_FOUND, _("Not found")),
            (Reason.API_ERROR, _("Refused by YouTube")),
            (Reason.TOO_MANY_ATTEMPTS, _("Too many attempts")),
            (Reason.DISK_FULL, _("Disk full")),
        ]

    def queryset(self, request: HttpRequest, queryset: Any) -> Any:
        if self.value() == "partial":
            return queryset.filter(status="SUCCESS").exclude(reason="")
        return queryset.filter(reason=self.value()) if self.value() else queryset


@admin.register(DownloadTask)
class TaskAdmin(WorkAdmin):
    list_display = ["id", "title", "user", "badge", "progress", "task_create_time"]
    list_display_links = ["id", "title"]
    list_filter = ["status", ReasonFilter]
    # Joined, MariaDB would start from the people and sort every task.
    list_select_related = ()
    search_fields = ["user__username", "video__youtube_id", "video__title"]
    search_help_text = _("Search by person, video id or title.")
    date_hierarchy = "task_create_time"
    fieldsets = [
        (None, {"fields": ["title", "video", "user", "badge", "explanation", "progress"]}),
        (_("Request"), {"fields": ["conditions", "stored_only", "snapshot", "task_create_time"]}),
        (
            _("Attempts"),
            {"fields": ["attempt", "failures", "last_error", "not_before", "lease_until"]},
        ),
        (_("Result"), {"fields": ["finished_at", "row_count", "expires_at"]}),
    ]
    readonly_fields = ["title", "badge", "explanation", "progress", "conditions", "expires_at"]

    def get_queryset(self, request: HttpRequest) -> Any:
        tasks: IndexedDates = IndexedDates(DownloadTask).order_by(*self.get_ordering(request))
        return tasks.prefetch_related("user", "video", "snapshot")

    @admin.display(description=_("title"))
    def title(self, task: DownloadTask) -> str:
        return task.name

    @admin.display(description=_("kept until"))
    def expires_at(self, task: DownloadTask) -> str:
        return with_zone(task.expires_at)

    @admin.display(description=_("progress"))
    def progress(self, task: DownloadTask) -> str:
        rows = f"{task.rows_so_far:,}"
        if task.is_unfinished and (percent := queue.percent_done(task)) is not None:
            bar = '<progress max="100" value="{0}" aria-label="{0}%"></progress> {1}'
            return format_html(bar, percent, rows)
        return rows

    def changelist_view(
        self, request: HttpRequest, extra_context: dict[str, Any] | None = None
    ) -> HttpResponse:
        console = {
            "title": gettext("Tasks"),
            "overview": queue.Overview,  # The template calls it, so a redirect is spared it.
            "may_pause": self.has_change_permission(request),
        }
        return super().changelist_view(request, console | (extra_context or {}))

    def get_urls(self) -> list[URLPattern]:
        own = [
            path(f"{view.__name__}/", self.admin_site.admin_view(require_POST(view)), name=name)
            for view, name in [(self.pause, "queue-pause"), (self.resume, "queue-resume")]
        ]
        return own + super().get_urls()

    def pause(self, request: HttpRequest) -> HttpResponse:
        return self._switch(request, queue.pause, gettext("Paused the queue."))

    def resume(self, request: HttpRequest) -> HttpResponse:
        return self._switch(request, queue.resume, gettext("Resumed the queue."))

    def _switch(self, request: HttpRequest, action: Callable[[], None], done: str) -> HttpResponse:
        if not self.has_change_permission(request):
            raise PermissionDenied
        action()
        self.log_change(request, QueueControl.current(), done)
        messages.success(request, done)
        return redirect("admin:downloads_downloadtask_changelist")
