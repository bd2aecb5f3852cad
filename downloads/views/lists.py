"""A person's downloads: one row for each set of links, and all the downloads of one row."""

from collections.abc import Iterable
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from downloads import own_downloads, queue
from downloads.access import find, own_or_404
from downloads.comments.forms import DownloadSearchForm
from downloads.keys import Key
from downloads.models import DownloadTask, Status
from project.accounts.people import person
from project.paging import Page


def overview(request: HttpRequest) -> HttpResponse:
    user, form = person(request), DownloadSearchForm(request.GET)
    page = Page[own_downloads.DownloadGroup]([])
    if form.is_valid():
        before = request.GET.get("before", "")
        page = own_downloads.page_of_rows(user, form.cleaned_data["q"], before)
    params = {"q": form["q"].value()} if form["q"].value() else {}
    context = states(each for row in page.items for each in row.shown)
    if context["waits"]:
        context["pause"] = queue.pause_on_person(user.pk, queue.peek())
    context |= {"page": page, "form": form, "params": params}
    return render(request, "downloads/list.html", context)


def history(request: HttpRequest, key: Key) -> HttpResponse:
    download = own_or_404(person(request), find(key))
    context = history_of(download, request.GET.get("before", ""))
    return render(request, "downloads/history.html", {"download": download, **context})


def history_of(download: DownloadTask, before: str = "") -> dict[str, Any]:
    page = own_downloads.page_of(own_downloads.with_links_of(download), "", before)
    return {"history": page, **states(page.items)}


def history_beside(download: DownloadTask) -> dict[str, Any]:
    """A download's own page has its history only if that holds something else."""
    history = history_of(download)
    return history if history["history"].items != [download] else {}


def states(downloads: Iterable[DownloadTask]) -> dict[str, Any]:
    """Tell whether a list of these downloads must update itself, and why any of them waits."""
    unfinished = [each for each in downloads if each.is_unfinished]
    waiting = [each.pk for each in unfinished if each.status == Status.WAITING]
    waits = queue.Overview().why_each_waits(waiting) if waiting else {}
    return {"is_live": bool(unfinished), "waits": waits}
