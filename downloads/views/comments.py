"""What goes with the comments on a task's page: refreshing, replies, the summary and export."""

from dataclasses import replace
from http import HTTPStatus

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from downloads import queue
from downloads.access import COPY, OPEN, conditions_for, task_or_404
from downloads.comments import listing
from downloads.comments.forms import ExportForm
from downloads.comments.section import Section
from downloads.models import Work
from downloads.refusals import Refusal, Refused
from project.accounts.people import person
from project.web.browsers import is_for_fragment


def section_or_404(
    request: HttpRequest, pk: int, data: QueryDict, permission: str = OPEN
) -> Section:
    task = task_or_404(request, pk, permission)
    may_export = permission == COPY or request.user.has_perm(COPY, task)
    return Section(task, conditions_for(request, task), data, may_export)


def refresh(request: HttpRequest, pk: int) -> HttpResponse:
    """The section as it is now, unless that is as it was when `seen` comments were stored."""
    section = section_or_404(request, pk, request.GET)
    if section.is_arriving and request.GET.get("seen", "0") == str(section.stored):
        return HttpResponse(status=HTTPStatus.NO_CONTENT)
    return _render(request, "section", section)


def replies(request: HttpRequest, pk: int, thread_pk: int) -> HttpResponse:
    section = section_or_404(request, pk, request.GET)
    if not (section.selection and section.conditions.replies):
        return _back_to_the_task(section)
    context = section.selection.context()
    thread = get_object_or_404(context.comments(), pk=thread_pk, parent_id="")
    page = listing.replies(context, thread, request.GET)
    template = "more_replies" if is_for_fragment(request) else "thread_page"
    return _render(request, template, section, thread=thread, replies=page)


def summary(request: HttpRequest, pk: int) -> HttpResponse:
    section = section_or_404(request, pk, request.GET)
    if not section.summary:
        return _back_to_the_task(section)
    return _render(request, "summary" if is_for_fragment(request) else "summary_page", section)


@require_POST
def export(request: HttpRequest, pk: int) -> HttpResponse:
    """Queue a file of the rows that the page shows for the same parameters."""
    data = request.GET.copy()
    data.update(request.POST)
    section = section_or_404(request, pk, data, COPY)
    try:
        return redirect(_submit_file(request, section))
    except Refused as refusal:
        messages.error(request, str(refusal))
        return _back_to_the_task(section)


def _submit_file(request: HttpRequest, section: Section) -> Work:
    form, selection = ExportForm(request.POST), section.selection
    if not selection:
        raise Refused(Refusal.NO_STORED_COMMENTS)
    if section.form.errors or not form.is_valid():
        raise Refused(Refusal.BAD_FILE_OPTIONS)
    zone = timezone.get_current_timezone_name()
    conditions = replace(selection.conditions, format=form.cleaned_data["format"], time_zone=zone)
    return queue.submit_file(
        person(request), section.task, conditions, last_comment=selection.last_comment
    )


def _render(request: HttpRequest, name: str, section: Section, **more: object) -> HttpResponse:
    context = {"task": section.task, "section": section, **more}
    return render(request, f"downloads/comments/{name}.html", context)


def _back_to_the_task(section: Section) -> HttpResponse:
    """Its page says why there is nothing to show."""
    return redirect(section.task.get_absolute_url() + f"?{section.query}" * bool(section.query))
