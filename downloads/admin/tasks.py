from collections.abc import Callable
from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, path, reverse
from django.utils.html import format_html
from django.utils.translation import gettext, gettext_noop
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from downloads import queue
from downloads.admin import search
from downloads.admin.filters import BatchFilter, PersonFilter, ReasonFilter
from downloads.admin.work import MAY_PAUSE, WorkAdmin
from downloads.clock import with_zone
from downloads.models import DownloadTask, QueueControl, Status
from project.accounts.people import person
from project.admin import log
from project.web.local import local_path

gettext_noop("queue control")  # What the log calls the target of a pause.


@admin.register(DownloadTask)
class TaskAdmin(WorkAdmin):
    list_display = ["number", "subject", "person", "state", "progress", "submitted"]
    list_display_links = ["number"]
    list_filter = ["status", PersonFilter, BatchFilter, ReasonFilter]
    search_fields = ["user__username", "video__youtube_id", "video__title"]
    search_help_text = _("Search by task number, person or title, or paste a link.")
    named_by = staticmethod(search.tasks_named)
    fieldsets = [
        (None, {"fields": ["name", "video", "user", "badge", "explanation", "progress"]}),
        (_("Request"), {"fields": ["conditions", "purpose", "snapshot", "task_create_time"]}),
        (
            _("Attempts"),
            {"fields": ["attempt", "failures", "last_error", "not_before", "lease_until"]},
        ),
        (_("Result"), {"fields": ["finished_at", "row_count", "expires_at"]}),
    ]
    readonly_fields = ["name", "badge", "explanation", "progress", "conditions", "expires_at"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return super().get_queryset(request).prefetch_related("video", "snapshot", "title", "batch")

    @admin.display(description=_("title"))
    def subject(self, task: DownloadTask) -> str:
        url = reverse("admin:downloads_downloadtask_change", args=[task.pk])
        cell = format_html('<a class="name" href="{0}" title="{1}">{1}</a>', url, task.name)
        if task.batch:
            link = '<a class="why" href="?batch={0}">{1} {0}</a>'
            cell += format_html(link, task.batch.key.number, gettext("batch"))
        return cell

    @admin.display(description=_("title"))
    def name(self, task: DownloadTask) -> str:
        return task.name

    @admin.display(description=_("kept until"))
    def expires_at(self, task: DownloadTask) -> str:
        return with_zone(task.expires_at)

    @admin.display(description=_("progress"))
    def progress(self, task: DownloadTask) -> str:
        rows = f"{task.row_count if task.status == Status.SUCCESS else task.rows_fetched:,}"
        if task.is_unfinished and (percent := queue.percent_done(task)) is not None:
            bar = '<progress max="100" value="{0}" aria-label="{0}%"></progress> {1}'
            return format_html(bar, percent, rows)
        return rows

    def get_urls(self) -> list[URLPattern]:
        own = [
            path(f"{view.__name__}/", self.admin_site.admin_view(require_POST(view)), name=name)
            for view, name in [(self.pause, "queue-pause"), (self.resume, "queue-resume")]
        ]
        return own + super().get_urls()

    def pause(self, request: HttpRequest) -> HttpResponse:
        return _switch(request, queue.pause, gettext_noop("Paused the queue."))

    def resume(self, request: HttpRequest) -> HttpResponse:
        return _switch(request, queue.resume, gettext_noop("Resumed the queue."))


def _switch(request: HttpRequest, action: Callable[[], None], done: str) -> HttpResponse:
    if not request.user.has_perm(MAY_PAUSE):
        raise PermissionDenied
    action()
    log.record(person(request), [QueueControl.current()], done)
    messages.success(request, gettext(done))
    back = local_path(request.POST.get("next", ""))
    return redirect(back or reverse("admin:downloads_downloadtask_changelist"))
