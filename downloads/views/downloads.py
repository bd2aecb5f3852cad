"""What can be done with a download."""

from collections.abc import Callable
from functools import partial

from django.contrib import messages
from django.contrib.auth.models import User
from django.db.models import Count, Max
from django.http import Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.translation import get_language
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from downloads import actions, own_downloads, queue
from downloads.access import download_or_404, find, own_or_404
from downloads.exports.writing import attachment
from downloads.keys import Key
from downloads.models import DownloadTask
from downloads.refusals import Refused
from downloads.views.forms import NameForm
from project.accounts.people import person
from project.paging import places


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
            request, _("The file is missing from the server. Press “Export” for another.")
        )
        return redirect(download)


@require_POST
def cancel(request: HttpRequest, key: Key) -> HttpResponse:
    return _act(request, actions.cancel, find(key))


@require_POST
def retry(request: HttpRequest, key: Key) -> HttpResponse:
    return _act(request, partial(actions.retry, browser_language=get_language()), find(key))


@require_POST
def refresh(request: HttpRequest, key: Key) -> HttpResponse:
    download, quick = find(key), bool(request.POST.get("quick"))
    try:
        download = actions.refresh(
            person(request), download, quick=quick, browser_language=get_language()
        )
    except Refused as refusal:
        messages.warning(request, str(refusal))
    return redirect(download)


def delete(request: HttpRequest, key: Key) -> HttpResponse:
    """`all_up_to` takes all downloads of its links, but none that came after the page was shown."""
    user = person(request)
    download = own_or_404(user, find(key))
    same = own_downloads.with_links_of(download)
    if request.method != "POST":
        context = {"download": download, **same.aggregate(count=Count("pk"), newest=Max("pk"))}
        return render(request, "downloads/delete.html", context)
    newest = places(request.POST.get("all_up_to", ""), 1)
    others = list(same.filter(pk__lte=newest[0]).exclude(pk=download.pk)) if newest else []
    try:
        for each in (download, *others):
            actions.delete(user, each)
    except Refused as refusal:
        messages.warning(request, str(refusal))
        return redirect(download)
    done = _("The downloads are deleted.") if others else _("The download is deleted.")
    messages.success(request, done)
    return redirect("tasks")


@require_POST
def rename(request: HttpRequest, key: Key) -> HttpResponse:
    download, form = own_or_404(person(request), find(key)), NameForm(request.POST)
    if form.is_valid():
        actions.rename(person(request), download, form.cleaned_data["name"])
    for error in form.errors.get("name", ()):
        messages.error(request, str(error))
    return redirect(download)


def _act(
    request: HttpRequest, action: Callable[[User, DownloadTask], object], download: DownloadTask
) -> HttpResponse:
    try:
        action(person(request), download)
    except Refused as refusal:
        messages.warning(request, str(refusal))
        download = refusal.other if isinstance(refusal, queue.AlreadyQueued) else download
    return redirect(download)
