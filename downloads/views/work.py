"""What can be done with a task or a batch."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from django.contrib import messages
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.translation import get_language
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from downloads import queue
from downloads.access import CONTROL, COPY, OPEN, conditions_for, own_or_404, work_or_404
from downloads.comments.file_forms import FileForm
from downloads.exports.names import download_name
from downloads.exports.writing import open_file
from downloads.models import Batch, Work
from downloads.models.conditions import Conditions, InvalidConditions
from downloads.refusals import Refusal, Refused
from downloads.views.forms import NameForm
from project.accounts.people import person

# Python's own guess depends on the programs that the server has installed.
MEDIA_TYPES = {
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "csv": "text/csv",
    "zip": "application/zip",
}


@never_cache
def file(request: HttpRequest, kind: type[Work], pk: int) -> HttpResponseBase:
    work = work_or_404(request, kind, pk, OPEN)
    if not work.has_file:
        raise Http404
    try:
        return attachment(work)
    except Refused as refusal:
        messages.warning(request, str(refusal))
        return redirect(work)
    except FileNotFoundError:
        messages.error(
            request,
            _("The file is missing from the server. Make another one under “Other formats”."),
        )
        return redirect(work)


def attachment(work: Work) -> FileResponse:
    name = download_name(work)
    kind = MEDIA_TYPES.get(name.rpartition(".")[2])
    return FileResponse(open_file(work), as_attachment=True, filename=name, content_type=kind)


@require_POST
def cancel(request: HttpRequest, kind: type[Work], pk: int) -> HttpResponse:
    return _act(request, queue.cancel, work_or_404(request, kind, pk, CONTROL))


@require_POST
def retry(request: HttpRequest, kind: type[Work], pk: int) -> HttpResponse:
    work = work_or_404(request, kind, pk, CONTROL)
    language = get_language() if work.user_id == request.user.pk else None
    return _act(request, partial(queue.retry, browser_language=language), work)


@require_POST
def another_file(request: HttpRequest, kind: type[Work], pk: int) -> HttpResponse:
    """Queue a file of what is stored: in another format or order, or what there is so far."""
    work = work_or_404(request, kind, pk, COPY)
    try:
        return redirect(queue.submit_file(person(request), work, _file_conditions(request, work)))
    except Refused as refusal:
        messages.error(request, str(refusal))
        return redirect(work)


@require_POST
def refresh(request: HttpRequest, kind: type[Work], pk: int) -> HttpResponse:
    old, quick = own_or_404(request, kind, pk), bool(request.POST.get("quick"))
    again = partial(queue.refresh, quick=quick, browser_language=get_language())
    return _act(request, lambda work: again(work).work, old)


def delete(request: HttpRequest, kind: type[Work], pk: int) -> HttpResponse:
    work = own_or_404(request, kind, pk)
    if request.method != "POST":
        return render(request, "downloads/delete.html", {"work": work})
    try:
        queue.delete(work)
    except Refused as refusal:
        messages.warning(request, str(refusal))
        return redirect(work)
    messages.success(
        request, _("The watch is removed.") if work.for_watch else _("The download is deleted.")
    )
    return redirect("watches" if work.for_watch else "tasks")


@require_POST
def rename(request: HttpRequest, pk: int) -> HttpResponse:
    batch, form = own_or_404(request, Batch, pk), NameForm(request.POST)
    if form.is_valid():
        Batch.objects.filter(pk=pk).update(label=form.cleaned_data["name"])
    for error in form.errors.get("name", ()):
        messages.error(request, str(error))
    return redirect(batch)


def _file_conditions(request: HttpRequest, work: Work) -> Conditions:
    form, conditions = FileForm(request.POST), conditions_for(request, work)
    if conditions and form.is_valid():
        with suppress(InvalidConditions):
            return form.applied_to(conditions, person(request).pk)
    raise Refused(Refusal.BAD_FILE_OPTIONS)


def _act(request: HttpRequest, action: Callable[[Work], Work | None], work: Work) -> HttpResponse:
    try:
        return redirect(action(work) or work)
    except Refused as refusal:
        messages.warning(request, str(refusal))
        return redirect(refusal.other if isinstance(refusal, queue.AlreadyQueued) else work)
