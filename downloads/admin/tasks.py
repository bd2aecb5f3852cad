"""The list of downloads under the console, and the page of each."""

import json
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db.models import Case, F, QuerySet, When
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.template.response import TemplateResponse
from django.urls import URLPattern, path, reverse
from django.utils import timezone
from django.utils.html import format_html
from django.utils.http import urlencode
from django.utils.safestring import SafeString
from django.utils.text import Truncator, capfirst
from django.utils.translation import gettext, gettext_noop, ngettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from downloads import access, clock, queue
from downloads.admin import filters
from downloads.admin.actions import cancel, expire, retry
from downloads.admin.changelist import DownloadList, IndexedDates, ShrinkingPaginator, count_tasks
from downloads.comments import labelled
from downloads.comments.pseudonyms import is_private
from downloads.exports.descriptions import stated_filters
from downloads.models import DownloadTask, Purpose, QueueControl, Status
from downloads.models.conditions import Filters
from downloads.reasons import Reason
from downloads.refusals import Refusal
from project.accounts.people import person
from project.admin import log
from project.admin.lists import RecordsAdmin
from project.web.browsers import is_for_fragment
from project.web.local import local_path

LIST = "admin:downloads_downloadtask_changelist"
# These sentences leave out what went wrong.
VAGUE = (Reason.API_ERROR, Reason.TOO_MANY_ATTEMPTS, Reason.RETRYING)

gettext_noop("queue control")  # What the log calls the target of a pause.


@admin.register(DownloadTask)
class DownloadAdmin(RecordsAdmin):
    actions = [cancel, retry, expire]
    list_display = ["number", "name", "person", "state", "progress", "today", "in_all", "submitted"]
    list_filter = [
        filters.KindFilter,
        "status",
        filters.PersonFilter,
        filters.BatchFilter,
        filters.ReasonFilter,
    ]
    # Joined, MariaDB would start from the people and sort every row.
    list_select_related = ()
    ordering = ["-task_create_time", "-pk"]
    date_hierarchy = "task_create_time"
    paginator = ShrinkingPaginator
    search_fields = ["label", "title__text", "video__title", "video__youtube_id", "asked_by"]
    search_help_text = _("Search by name, person or number, or paste a link.")
    fieldsets = [
        (None, {"fields": ["name", "user", "state", "progress", "today", "in_all"]}),
        (
            _("What was asked for"),
            {"fields": ["sources", "conditions", "purpose", "snapshot", "submitted"]},
        ),
        (
            _("Attempts"),
            {"fields": ["attempt", "failures", "last_error", "not_before", "lease_until"]},
        ),
        (_("Result"), {"fields": ["finished_at", "row_count", "expires_at"]}),
    ]

    def has_delete_permission(self, request: HttpRequest, obj: DownloadTask | None = None) -> bool:
        return False

    def owned_by(self, people: Iterable[User]) -> QuerySet[Any]:
        return DownloadTask.objects.downloads().filter(user__in=people)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        tasks: QuerySet[Any] = IndexedDates(self.model).order_by(*self.get_ordering(request))
        if hidden := labelled.blind_to(request.user.pk):
            tasks = tasks.exclude(pk__in=hidden).exclude(batch__in=hidden)
        tasks = tasks.annotate(units_today=DownloadTask.units_on(clock.quota_day(clock.now())))
        return tasks.prefetch_related("user", "video", "snapshot", "title", "watch", "batch__watch")

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Any], search_term: str
    ) -> tuple[QuerySet[Any], bool]:
        """What looks like a number or an id, and finds nothing as one, may be a word."""
        if not search_term:
            return queryset, False
        if (named := filters.named_by(search_term)) and queryset.filter(named).exists():
            return queryset.filter(named), False
        if filters.names_its_rows(request):
            queryset = queryset.alias(asked_by=F("user__username"))
        else:  # A person's name finds their batch, and not its thousands of tasks.
            queryset = queryset.alias(asked_by=Case(When(batch=None, then="user__username")))
            queryset = queryset.exclude(purpose=Purpose.WATCH)
        return super().get_search_results(request, queryset, search_term)

    def get_changelist(self, request: HttpRequest, **kwargs: Any) -> type[DownloadList]:
        return DownloadList

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        context = {
            "title": capfirst(self.opts.verbose_name_plural),
            # In place of Django's actions.js, which knows only the rows that the page began with.
            "media": forms.Media(js=[forms.Script("threadsheet/selection.js", defer=True)]),
        }
        response = super().changelist_view(request, context)
        if is_for_fragment(request) and isinstance(response, TemplateResponse):
            response.template_name = "admin/downloads/refresh.html"
        return response

    def response_action(
        self, request: HttpRequest, queryset: QuerySet[Any], *args: Any, **kwargs: Any
    ) -> HttpResponse | None:
        """A ticked row counts even if it has left the filter since, as a waiting one soon does."""
        is_all = forms.BooleanField().to_python(request.POST.get("select_across"))
        tasks = queryset if is_all else self.get_queryset(request)
        return super().response_action(request, tasks, *args, **kwargs)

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

    def action_checkbox(self, task: DownloadTask) -> SafeString:
        label = gettext("Select %(row)s") % {"row": task}
        box = '<input type="checkbox" class="action-select" id="select-{0}" name="{1}" value="{0}"'
        return format_html(box + ' aria-label="{2}">', task.pk, ACTION_CHECKBOX_NAME, label)

    @admin.display(description=_("no."), ordering="pk")
    def number(self, task: DownloadTask) -> str:
        return str(task.key.number)

    @admin.display(description=_("name"))
    def name(self, task: DownloadTask) -> str:
        link = '<a class="name" href="{0}" title="{1}">{1}</a>'
        cell = format_html(link, task.get_absolute_url(), task.name)
        if task.batch:
            return cell + _link_to_tasks(task.batch, _kind_of(task.batch))
        if task.is_batch or task.stored_only:
            cell += format_html('<span class="why">{}</span>', _kind_of(task))
        return cell

    @admin.display(description=_("person"), ordering="user")
    def person(self, task: DownloadTask) -> str:
        name = task.user.username
        return format_html('<a href="?{0}" title="{1}">{1}</a>', urlencode({"person": name}), name)

    @admin.display(description=_("status"), ordering="status")
    def state(self, task: DownloadTask) -> str:
        cell = render_to_string("downloads/badge.html", {"download": task})
        silent = gettext("Its worker has gone silent.") if task.is_stalled else ""
        if why := silent or getattr(task, "why_it_waits", "") or task.explanation:
            cell += format_html('<span class="why">{}</span>', why)
        if task.reason in VAGUE and task.last_error:
            cell += format_html("<code>{}</code>", Truncator(task.last_error).chars(80))
        return cell

    @admin.display(description=_("progress"))
    def progress(self, task: DownloadTask) -> str:
        if task.is_batch:
            rows = "" if task.row_count is None or task.is_for_watch else f"{task.row_count:,}"
            counts = getattr(task, "task_counts", None) or count_tasks([task])[task.pk]
            if not counts["count"]:
                return rows
            text = ngettext(
                "%(ended)s of %(count)s task", "%(ended)s of %(count)s tasks", counts["count"]
            )
            return format_html("{} {}", rows, _link_to_tasks(task, text % counts))
        rows = f"{task.row_count if task.status == Status.SUCCESS else task.rows_fetched:,}"
        if task.is_unfinished and (percent := queue.percent_done(task)) is not None:
            bar = '<progress max="100" value="{0}" aria-label="{0}%"></progress> {1}'
            return format_html(bar, percent, rows)
        return rows

    @admin.display(description=_("units today"), ordering="units_today")
    def today(self, task: Any) -> str:
        return "" if task.batch_id else f"{task.units_today:,}"

    @admin.display(description=_("units in all"), ordering="units")
    def in_all(self, task: DownloadTask) -> str:
        return "" if task.batch_id else f"{task.units:,}"

    @admin.display(description=_("submitted"), ordering="task_create_time")
    def submitted(self, task: DownloadTask) -> str:
        return f"{timezone.localtime(task.task_create_time):%Y-%m-%d %H:%M}"

    @admin.display(description=_("kept until"))
    def expires_at(self, task: DownloadTask) -> str:
        return clock.with_zone(task.expires_at)

    @admin.display(description=_("links"))
    def sources(self, task: DownloadTask) -> str:
        return " ".join(each.url for each in task.sources)

    @admin.display(description=_("conditions"))
    def conditions(self, task: DownloadTask) -> str:
        shown, conditions = task.task_conditions, task.readable_conditions
        if conditions and any(
            each.mutes or is_private(each, conditions) for each in conditions.all_filters
        ):
            stated = replace(conditions, filters=Filters(), fixed_filters=()).to_json()
            shown = stated | {"filters": [each.to_json() for each in stated_filters(conditions)]}
        if task.stored_video_scope and isinstance(shown, dict):
            shown = shown | task.stored_video_scope
        return format_html("<code>{}</code>", json.dumps(shown, ensure_ascii=False))


def _kind_of(task: DownloadTask) -> str:
    if task.stored_only or task.lists_only:
        return task.get_purpose_display()
    return str(task.watch if task.is_for_watch else task)


def _link_to_tasks(batch: DownloadTask, text: str) -> SafeString:
    link = '<a class="why" href="{}?batch={}">{}</a>'
    return format_html(link, reverse(LIST), batch.key.number, text)


def _switch(request: HttpRequest, action: Callable[[], None], done: str) -> HttpResponse:
    if not request.user.has_perm(access.CHANGE_ALL):
        raise PermissionDenied
    with queue.locked() as state:
        before = queue.pause_on_everyone(state)
        action()
        if queue.pause_on_everyone(queue.peek()) == before:
            messages.info(request, Refusal.NOTHING_TO_CHANGE.label)
        else:
            log.record(person(request), [QueueControl.current()], done)
            messages.success(request, gettext(done))
    return redirect(local_path(request.POST.get("next", "")) or LIST)
