"""What goes with the comments on a task's page: refreshing, replies, the summary and export."""

from dataclasses import replace
from http import HTTPStatus

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST
from django.views.decorators.vary import vary_on_headers
from django_htmx.http import HttpResponseClientRedirect, retarget

from downloads.access import task_or_404
from downloads.comments import replies as reply_pages
from downloads.comments import selection
from downloads.comments import summary as summaries
from downloads.comments.availability import visible_snapshot
from downloads.comments.forms import ExportForm
from downloads.comments.paging import Place
from downloads.comments.query import Query, own_conditions
from downloads.comments.section import Section
from downloads.models import DownloadTask
from downloads.models.conditions import Conditions
from downloads.queue.submit import Refused, submit_stored
from project.accounts.people import person


def refresh(request: HttpRequest, pk: int) -> HttpResponse:
    """What has changed since the page was made, when `seen` comments were stored."""
    section = Section(task_or_404(request, pk), request.GET)
    seen, context = request.GET.get("seen", "0"), {"task": section.task, "section": section}
    if section.is_arriving and seen == str(section.stored):
        return HttpResponse(status=HTTPStatus.NO_CONTENT)
    if seen == "0" or not section.listing:
        return retarget(render(request, "downloads/comments/section.html", context), "#comments")
    state = {
        "has_changed": request.GET.get("shown") != section.listing.fingerprint,
        "is_reading": "reading" in request.GET,
    }
    return render(request, "downloads/comments/refresh.html", context | state)


@vary_on_headers("HX-Request")
def replies(request: HttpRequest, pk: int, thread_pk: int) -> HttpResponse:
    task = task_or_404(request, pk)
    snapshot, scope = visible_snapshot(task), own_conditions(task).scope
    if not (snapshot and scope.replies):
        return _back_to_the_task(request, task)
    thread = get_object_or_404(selection.threads(snapshot, scope), pk=thread_pk)
    page = reply_pages.page(thread, Place.of(snapshot, request.GET))
    template = "more_replies" if _wants_fragment(request) else "thread_page"
    context = {"task": task, "thread": thread, "replies": page}
    return render(request, f"downloads/comments/{template}.html", context)


@vary_on_headers("HX-Request")
def summary(request: HttpRequest, pk: int) -> HttpResponse:
    task = task_or_404(request, pk)
    if not (snapshot := visible_snapshot(task)):
        return _back_to_the_task(request, task)
    found = summaries.of(snapshot, own_conditions(task).scope, timezone.get_current_timezone())
    template = "summary" if _wants_fragment(request) else "summary_page"
    return render(request, f"downloads/comments/{template}.html", {"task": task, "summary": found})


@require_POST
def export(request: HttpRequest, pk: int) -> HttpResponse:
    """Queue a file of the rows that the page shows for the same parameters."""
    task = task_or_404(request, pk)
    query = Query.of(task, request.POST)
    try:
        if not visible_snapshot(task):
            raise Refused(_("This download has no stored comments."))
        conditions = _file_conditions(query, ExportForm(request.POST))
        return redirect(submit_stored(person(request), task, conditions))
    except Refused as refusal:
        messages.error(request, str(refusal))
        return redirect(f"{task.get_absolute_url()}?{query.string}")


def _file_conditions(query: Query, form: ExportForm) -> Conditions:
    if not (query.is_valid and form.is_valid()):
        raise Refused(_("A file cannot be made with these options."))
    zone = timezone.get_current_timezone_name()
    return replace(query.conditions, format=form.cleaned_data["format"], time_zone=zone)


def _wants_fragment(request: HttpRequest) -> bool:
    return "HX-Request" in request.headers


def _back_to_the_task(request: HttpRequest, task: DownloadTask) -> HttpResponse:
    """Its page says why there is nothing to show."""
    address = task.get_absolute_url()
    return HttpResponseClientRedirect(address) if _wants_fragment(request) else redirect(address)
