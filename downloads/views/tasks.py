from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from downloads import progress
from downloads.access import CONTROL, task_or_404
from downloads.comments.section import Section
from downloads.models import DownloadTask
from downloads.views.forms import FileForm
from project.accounts.people import person
from project.paging import newest_first


def index(request: HttpRequest) -> HttpResponse:
    tasks = DownloadTask.objects.filter(user=person(request)).select_related("video", "snapshot")
    return render(request, "downloads/tasks.html", {"page": newest_first(request, tasks)})


def detail(request: HttpRequest, pk: int) -> HttpResponse:
    task = task_or_404(request, pk)
    comments = {"section": Section(task, request.GET)}
    return render(request, "downloads/task.html", context(request, task) | comments)


def status(request: HttpRequest, pk: int) -> HttpResponse:
    """The part of the page that updates by itself."""
    return render(request, "downloads/task_status.html", context(request, task_or_404(request, pk)))


def context(request: HttpRequest, task: DownloadTask) -> dict[str, Any]:
    ranked = bool(task.snapshot and task.snapshot.relevance)
    return {
        "task": task,
        "progress": progress.of(task),
        "may_control": request.user.has_perm(CONTROL, task),
        "file_form": FileForm.like(task, ranked=ranked),
    }
