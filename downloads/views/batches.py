from collections import Counter
from typing import Any

from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from downloads import reasons
from downloads.access import work_or_404
from downloads.models import UNFINISHED, Batch, Status
from downloads.views.work import status_context
from project.accounts.people import person
from project.paging import Page, newest_first

VIDEOS_PER_PAGE = 50


def index(request: HttpRequest) -> HttpResponse:
    batches = Batch.objects.filter(user=person(request)).defer("cursor")
    return render(request, "downloads/batches.html", {"page": newest_first(request, batches)})


def detail(request: HttpRequest, pk: int) -> HttpResponse:
    batch = work_or_404(request, Batch, pk)
    statuses = Counter(batch.tasks.values_list("status", flat=True))
    excerpts = batch.excerpts.select_related("video").order_by("pk")
    context = status_context(request, batch) | {
        "batch": batch,
        "offers_so_far": bool(statuses) and batch.status in (*UNFINISHED, Status.CANCEL),
        "statuses": [(status, statuses[status]) for status in Status if statuses[status]],
        "video_count": statuses.total(),
        "finished_count": statuses.total() - sum(statuses[status] for status in UNFINISHED),
        "unread_lists": [(address, reasons.explain(code)) for address, code in batch.unread_lists],
        "videos": _numbered(request, excerpts if batch.stored_only else batch.tasks_in_order()),
    }
    return render(request, "downloads/batch.html", context)


def _numbered(request: HttpRequest, rows: QuerySet[Any]) -> Page[Any]:
    page = Paginator(rows, VIDEOS_PER_PAGE).get_page(request.GET.get("page"))
    following = {"page": page.number + 1} if page.has_next() else None
    previous = {"page": page.number - 1} if page.has_previous() else None
    return Page(list(page), not previous, following, previous)
