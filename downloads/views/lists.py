"""A person's downloads. A batch is one row, which stands for its tasks."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from downloads import own_downloads, queue
from downloads.comments.forms import DownloadSearchForm
from downloads.models import DownloadTask, Status
from downloads.models.task import TaskQuerySet
from project.accounts.people import person
from project.paging import Page


def everything(request: HttpRequest) -> HttpResponse:
    return _render(request, "tasks", own_downloads.of(person(request)))


def batches(request: HttpRequest) -> HttpResponse:
    return _render(request, "batches", own_downloads.of(person(request)).filter(video=None))


def with_waits(downloads: list[DownloadTask]) -> list[tuple[DownloadTask, str]]:
    """Each with a few words on why it waits, if it does."""
    waiting = [each.pk for each in downloads if each.status == Status.WAITING]
    why = queue.Overview().why_each_waits(waiting) if waiting else {}
    return [(each, why.get(each.pk, "")) for each in downloads]


def _render(request: HttpRequest, name: str, downloads: TaskQuerySet) -> HttpResponse:
    form, page = DownloadSearchForm(request.GET), Page[DownloadTask]([])
    if form.is_valid():
        page = own_downloads.page_of(
            downloads, form.cleaned_data["q"], request.GET.get("before", "")
        )
    params = {"q": form["q"].value()} if form["q"].value() else {}
    rows = with_waits(page.items)
    context = {"page": page, "rows": rows, "form": form, "params": params}
    if any(why for _, why in rows):
        context["pause"] = queue.pause_on_person(person(request).pk, queue.peek())
    return render(request, f"downloads/{name}.html", context)
