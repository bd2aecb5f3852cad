from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from downloads import progress, reasons
from downloads.access import CONTROL, work_or_404
from downloads.models import UNFINISHED, Batch, Status
from downloads.queue import actions
from downloads.views.forms import FileForm
from project.accounts.people import person
from project.paging import newest_first

VIDEOS_PER_PAGE = 50


def index(request: HttpRequest) -> HttpResponse:
    batches = Batch.objects.filter(user=person(request)).defer("cursor")
    return render(request, "downloads/batches.html", {"page": newest_first(request, batches)})


def detail(request: HttpRequest, pk: int) -> HttpResponse:
    batch = work_or_404(request, Batch, pk)
    statuses = progress.statuses(batch)
    context = {
        "batch": batch,
        "progress": progress.of(batch),
        "may_control": request.user.has_perm(CONTROL, batch),
        "may_retry": actions.has_failures(batch),
        "file_form": FileForm.like(batch),
        "statuses": [(status, statuses[status]) for status in Status if statuses[status]],
        "video_count": statuses.total(),
        "finished_count": statuses.total() - sum(statuses[status] for status in UNFINISHED),
        "unread_lists": [(address, reasons.explain(code)) for address, code in batch.unread_lists],
        "videos": Paginator(batch.tasks_in_order(), VIDEOS_PER_PAGE).get_page(
            request.GET.get("page")
        ),
    }
    return render(request, "downloads/batch.html", context)
