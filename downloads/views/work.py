"""What tasks and batches have in common: their file, cancel, retry, and another file."""

from collections.abc import Callable
from dataclasses import replace

from django.contrib import messages
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from downloads.access import CONTROL, OPEN, work_or_404
from downloads.exports.names import download_name
from downloads.models import Work
from downloads.models.conditions import InvalidConditions
from downloads.queue import actions
from downloads.queue.batches import submit_stored_work
from downloads.queue.submit import Refused
from downloads.views.forms import FileForm
from project.accounts.people import person


@never_cache
def file(request: HttpRequest, kind: type[Work], pk: int) -> HttpResponseBase:
    work = work_or_404(request, kind, pk, OPEN)
    if not work.has_file:
        raise Http404
    try:
        return FileResponse(work.file.open("rb"), as_attachment=True, filename=download_name(work))
    except FileNotFoundError:
        messages.error(request, _("The file is missing from the server. Make another one below."))
        return redirect(work)


@require_POST
def cancel(request: HttpRequest, kind: type[Work], pk: int) -> HttpResponse:
    return _act(request, actions.cancel, work_or_404(request, kind, pk, CONTROL))


@require_POST
def retry(request: HttpRequest, kind: type[Work], pk: int) -> HttpResponse:
    return _act(request, actions.retry, work_or_404(request, kind, pk, CONTROL))


@require_POST
def another_file(request: HttpRequest, kind: type[Work], pk: int) -> HttpResponse:
    """Queue a file of what is stored: in another format or order, or what there is so far."""
    work, form = work_or_404(request, kind, pk, OPEN), FileForm(request.POST)
    try:
        if form.is_valid():
            conditions = replace(work.conditions, **form.layout())
            return redirect(submit_stored_work(person(request), work, conditions))
    except Refused as refusal:
        messages.error(request, str(refusal))
        return redirect(work)
    except InvalidConditions:
        pass
    messages.error(request, _("A file cannot be made with these options."))
    return redirect(work)


def _act(request: HttpRequest, action: Callable[[Work], None], work: Work) -> HttpResponse:
    try:
        action(work)
    except Refused as refusal:
        messages.warning(request, str(refusal))
        if isinstance(refusal, actions.AlreadyQueued):
            return redirect(refusal.other)
    return redirect(work)
