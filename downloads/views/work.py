"""What tasks and batches have in common: status, file, cancel, retry, and another file."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from django.contrib import messages
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from downloads import queue
from downloads.access import CONTROL, COPY, OPEN, conditions_for, visible_source, work_or_404
from downloads.exports.names import download_name
from downloads.models import Work
from downloads.models.conditions import Conditions, InvalidConditions
from downloads.refusals import Refusal, Refused
from downloads.views.forms import FileForm
from project.accounts.people import person


def status_context(request: HttpRequest, work: Work, *, ranked: bool = False) -> dict[str, Any]:
    may_control = request.user.has_perm(CONTROL, work)
    return {
        "progress": queue.progress_of(work),
        "may_control": may_control,
        "may_copy": may_control or request.user.has_perm(COPY, work),
        "may_retry": may_control and queue.may_retry(work),
        "source": visible_source(request, work),
        "file_form": FileForm.like(work, ranked=ranked),
    }


@never_cache
def file(request: HttpRequest, kind: type[Work], pk: int) -> HttpResponseBase:
    work = work_or_404(request, kind, pk, OPEN)
    if not work.has_file:
        raise Http404
    try:
        return FileResponse(work.file.open("rb"), as_attachment=True, filename=download_name(work))
    except FileNotFoundError:
        messages.error(
            request,
            _("The file is missing from the server. Make another one under “Other formats”."),
        )
        return redirect(work)


@require_POST
def cancel(request: HttpRequest, kind: type[Work], pk: int) -> HttpResponse:
    return _act(request, queue.cancel, work_or_404(request, kind, pk, CONTROL))


@require_POST
def retry(request: HttpRequest, kind: type[Work], pk: int) -> HttpResponse:
    return _act(request, queue.retry, work_or_404(request, kind, pk, CONTROL))


@require_POST
def another_file(request: HttpRequest, kind: type[Work], pk: int) -> HttpResponse:
    """Queue a file of what is stored: in another format or order, or what there is so far."""
    work = work_or_404(request, kind, pk, COPY)
    try:
        return redirect(queue.submit_file(person(request), work, _file_conditions(request, work)))
    except Refused as refusal:
        messages.error(request, str(refusal))
        return redirect(work)


def _file_conditions(request: HttpRequest, work: Work) -> Conditions:
    form, conditions = FileForm(request.POST), conditions_for(request, work)
    if conditions and form.is_valid():
        with suppress(InvalidConditions):
            return replace(conditions, **form.layout())
    raise Refused(Refusal.BAD_FILE_OPTIONS)


def _act(request: HttpRequest, action: Callable[[Work], Work | None], work: Work) -> HttpResponse:
    try:
        return redirect(action(work) or work)
    except Refused as refusal:
        messages.warning(request, str(refusal))
        return redirect(refusal.other if isinstance(refusal, queue.AlreadyQueued) else work)
