"""What can be done with a download."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from django.contrib import messages
from django.contrib.auth.models import User
from django.http import Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.translation import get_language
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from downloads import actions, queue
from downloads.access import COPY, conditions_for, download_or_404, find, own_or_404
from downloads.comments.file_forms import FileForm
from downloads.exports.writing import attachment
from downloads.keys import Key
from downloads.models import DownloadTask
from downloads.models.conditions import Conditions, InvalidConditions
from downloads.refusals import Refusal, Refused
from downloads.views.forms import NameForm
from project.accounts.people import person


@never_cache
def file(request: HttpRequest, key: Key) -> HttpResponseBase:
    download = download_or_404(person(request), key)
    if not download.has_file:
        raise Http404
    try:
        return attachment(download)
    except Refused as refusal:
        messages.warning(request, str(refusal))
        return redirect(download)
    except FileNotFoundError:
        messages.error(
            request,
            _("The file is missing from the server. Make another one under “Other formats”."),
        )
        return redirect(download)


@require_POST
def cancel(request: HttpRequest, key: Key) -> HttpResponse:
    return _act(request, actions.cancel, find(key))


@require_POST
def retry(request: HttpRequest, key: Key) -> HttpResponse:
    return _act(request, partial(actions.retry, browser_language=get_language()), find(key))


@require_POST
def another_file(request: HttpRequest, key: Key) -> HttpResponse:
    """Queue a file of what is stored: in another format or order, or what there is so far."""
    download = download_or_404(person(request), key, COPY)
    try:
        return redirect(
            actions.export(person(request), download, _file_conditions(request, download))
        )
    except Refused as refusal:
        messages.error(request, str(refusal))
        return redirect(download)


@require_POST
def refresh(request: HttpRequest, key: Key) -> HttpResponse:
    quick = bool(request.POST.get("quick"))
    action = partial(actions.refresh, quick=quick, browser_language=get_language())
    return _act(request, action, find(key))


def delete(request: HttpRequest, key: Key) -> HttpResponse:
    download = own_or_404(person(request), find(key))
    if request.method != "POST":
        return render(request, "downloads/delete.html", {"download": download})
    try:
        actions.delete(person(request), download)
    except Refused as refusal:
        messages.warning(request, str(refusal))
        return redirect(download)
    messages.success(
        request,
        _("The watch is removed.") if download.is_for_watch else _("The download is deleted."),
    )
    return redirect("watches" if download.is_for_watch else "tasks")


@require_POST
def rename(request: HttpRequest, key: Key) -> HttpResponse:
    batch, form = own_or_404(person(request), find(key)), NameForm(request.POST)
    if form.is_valid():
        DownloadTask.objects.filter(pk=batch.pk).update(label=form.cleaned_data["name"])
    for error in form.errors.get("name", ()):
        messages.error(request, str(error))
    return redirect(batch)


def _file_conditions(request: HttpRequest, download: DownloadTask) -> Conditions:
    form, conditions = FileForm(request.POST), conditions_for(person(request), download)
    if conditions and form.is_valid():
        with suppress(InvalidConditions):
            return form.applied_to(conditions, person(request).pk)
    raise Refused(Refusal.BAD_FILE_OPTIONS)


def _act(
    request: HttpRequest,
    action: Callable[[User, DownloadTask], DownloadTask | None],
    download: DownloadTask,
) -> HttpResponse:
    try:
        return redirect(action(person(request), download) or download)
    except Refused as refusal:
        messages.warning(request, str(refusal))
        return redirect(refusal.other if isinstance(refusal, queue.AlreadyQueued) else download)
