"""What the lists of tasks and of batches share."""

import json
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.template.response import TemplateResponse
from django.utils import timezone
from django.utils.html import format_html
from django.utils.http import urlencode
from django.utils.safestring import SafeString
from django.utils.text import Truncator, capfirst
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from downloads.admin.actions import AskingForm, cancel, expire, retry
from downloads.admin.dates import IndexedDates
from downloads.admin.rows import ShrinkingPaginator, WorkList
from downloads.comments.pseudonyms import is_private
from downloads.exports.descriptions import stated_filters
from downloads.models import DownloadTask
from downloads.models.conditions import Filters
from downloads.reasons import Reason
from project.accounts.people import is_deleting_a_person
from project.admin.lists import RecordsAdmin
from project.web.browsers import is_for_fragment

MAY_PAUSE = "downloads.change_downloadtask"
# These sentences leave out what went wrong.
VAGUE = (Reason.API_ERROR, Reason.TOO_MANY_ATTEMPTS, Reason.RETRYING)


class WorkAdmin(RecordsAdmin):
    actions = [cancel, retry, expire]
    action_form = AskingForm
    change_list_template = "admin/downloads/work_list.html"
    date_hierarchy = "task_create_time"
    paginator = ShrinkingPaginator
    # Joined, MariaDB would start from the people and sort every row.
    list_select_related = ()

    named_by: Callable[[str], Q | None]

    def has_delete_permission(self, request: HttpRequest, obj: DownloadTask | None = None) -> bool:
        """Never by itself, but it must not stand in the way of deleting its owner."""
        return is_deleting_a_person(request)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        tasks: IndexedDates = IndexedDates(self.model).order_by(*self.get_ordering(request))
        return tasks.prefetch_related("user")

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Any], search_term: str
    ) -> tuple[QuerySet[Any], bool]:
        """What looks like a number or an id, and finds nothing as one, may be a word."""
        named = self.named_by(search_term)
        if named and queryset.filter(named).exists():
            return queryset.filter(named), False
        return super().get_search_results(request, queryset, search_term)

    def get_changelist(self, request: HttpRequest, **kwargs: Any) -> type[WorkList]:
        return WorkList

    def changelist_view(
        self, request: HttpRequest, extra_context: dict[str, Any] | None = None
    ) -> HttpResponse:
        console = {
            "title": capfirst(self.opts.verbose_name_plural),
            "may_pause": request.user.has_perm(MAY_PAUSE),
            # In place of Django's actions.js, which knows only the rows that the page began with.
            "media": forms.Media(js=[forms.Script("threadsheet/selection.js", defer=True)]),
        }
        response = super().changelist_view(request, console | (extra_context or {}))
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

    def action_checkbox(self, task: DownloadTask) -> SafeString:
        label = gettext("Select %(row)s") % {"row": task}
        box = '<input type="checkbox" class="action-select" id="select-{0}" name="{1}" value="{0}"'
        return format_html(box + ' aria-label="{2}">', task.pk, ACTION_CHECKBOX_NAME, label)

    @admin.display(description=_("no."), ordering="pk")
    def number(self, task: DownloadTask) -> str:
        return str(task.key.number)

    @admin.display(description=_("person"), ordering="user")
    def person(self, task: DownloadTask) -> str:
        name = task.user.username
        return format_html('<a href="?{0}" title="{1}">{1}</a>', urlencode({"person": name}), name)

    @admin.display(description=_("status"))
    def badge(self, task: DownloadTask) -> str:
        return render_to_string("downloads/badge.html", {"task": task})

    @admin.display(description=_("status"), ordering="status")
    def state(self, task: DownloadTask) -> str:
        cell = self.badge(task)
        if why := _why(task):
            cell += format_html('<span class="why">{}</span>', why)
        if task.reason in VAGUE and task.last_error:
            cell += format_html("<code>{}</code>", Truncator(task.last_error).chars(80))
        return cell

    @admin.display(description=_("submitted"), ordering="task_create_time")
    def submitted(self, task: DownloadTask) -> str:
        return f"{timezone.localtime(task.task_create_time):%Y-%m-%d %H:%M}"

    @admin.display(description=_("reason"))
    def explanation(self, task: DownloadTask) -> str:
        return task.explanation

    @admin.display(description=_("conditions"))
    def conditions(self, task: DownloadTask) -> str:
        shown, conditions = task.task_conditions, task.readable_conditions
        if conditions and any(is_private(each, conditions) for each in conditions.all_filters):
            stated = replace(conditions, filters=Filters(), fixed_filters=()).to_json()
            shown = stated | {"filters": [each.to_json() for each in stated_filters(conditions)]}
        return format_html("<code>{}</code>", json.dumps(shown, ensure_ascii=False))


def _why(task: DownloadTask) -> str:
    if task.is_stalled:
        return gettext("Its worker has gone silent.")
    return getattr(task, "why_it_waits", "") or task.explanation
