from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django_htmx.http import trigger_client_event

from downloads.access import OPEN, task_or_404
from downloads.models import DownloadTask, Status
from downloads.views.comments import section_or_404
from downloads.views.work import status_context
from project.accounts.people import person
from project.accounts.preferences import PAGE_ZONE, in_own_zone
from project.paging import newest_first


def index(request: HttpRequest) -> HttpResponse:
    tasks = DownloadTask.objects.filter(user=person(request)).select_related("video", "snapshot")
    return render(request, "downloads/tasks.html", {"page": newest_first(request, tasks)})


def detail(request: HttpRequest, pk: int) -> HttpResponse:
    section = section_or_404(request, pk, request.GET)
    if PAGE_ZONE in request.GET and PAGE_ZONE not in section.params:  # There is no period to keep.
        return redirect(in_own_zone(request.get_full_path()))
    context = _context(request, section.task) | {"section": section}
    return render(request, "downloads/task.html", context)


def status(request: HttpRequest, pk: int) -> HttpResponse:
    """The part of the page that updates by itself."""
    context = _context(request, task_or_404(request, pk))
    response = render(request, "downloads/task_status.html", context)
    if not context["task"].is_unfinished:
        trigger_client_event(response, "task-ended")  # The comments then catch up at once.
    return response


def _context(request: HttpRequest, task: DownloadTask) -> dict[str, Any]:
    ranked = bool(task.snapshot and task.snapshot.relevance)
    batch = task.batches.only("user").first()
    return status_context(request, task, ranked=ranked) | {
        "task": task,
        "offers_so_far": task.has_comments
        and task.status != Status.SUCCESS
        and not task.stored_only,
        "owning_batch": batch if batch and request.user.has_perm(OPEN, batch) else None,
    }
