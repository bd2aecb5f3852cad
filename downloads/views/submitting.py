"""The front page and its link box."""

from http import HTTPStatus

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from downloads import clock, own_downloads, queue
from downloads.links import Kind, LeftOut, Link
from downloads.models import DownloadTask, Watch
from downloads.refusals import Refused
from downloads.views import lists, watches
from downloads.views.forms import SubmitForm
from project.accounts.people import person
from project.web.browsers import is_for_fragment

RECENT_DOWNLOADS = 5
QUIET_WATCHES = 3
REFUSALS_SHOWN = 20


def home(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        return _page(request, SubmitForm(initial={"links": request.GET.get("links", "")}))
    form = SubmitForm(request.POST, request.FILES)
    if form.is_valid():
        try:
            return redirect(_submit(request, form))
        except Refused as refusal:
            form.refuse(refusal)
    return _page(request, form)


@login_not_required
@require_POST
def copy_choice(request: HttpRequest) -> HttpResponse:
    """Names a recent copy, or offers a search, while the box is still being typed in."""
    if not request.user.is_authenticated:  # Nothing was pressed, so the page is left as it is.
        return HttpResponse(status=HTTPStatus.NO_CONTENT)
    form, copy = SubmitForm(request.POST), None
    has_list = "file" in request.POST  # It is named here, and not uploaded.
    if (
        not has_list
        and form.is_valid()
        and not form.cleaned_data["choose"]
        and [link.kind for link in form.found.links] == [Kind.VIDEO]
    ):
        copy = queue.reusable_snapshot(
            form.found.links[0].value, form.conditions(person(request)).scope, clock.now()
        )
    context = {"form": form, "copy": copy if copy and copy.has_begun else None}
    return render(request, "downloads/offers.html", context)


def _page(request: HttpRequest, form: SubmitForm) -> HttpResponse:
    user = person(request)
    rows = own_downloads.recent_rows(user, RECENT_DOWNLOADS)
    context = {
        "form": form,
        "pause": queue.pause_on_person(user.pk, queue.peek()),
        "examples": _examples(),
        "rows": rows,
        **lists.states(each for row in rows for each in row.shown),
        "watches": [] if is_for_fragment(request) else _news(user.pk),
    }
    return render(request, "downloads/home.html", context)


def _news(user_id: int) -> list[tuple[Watch, list[str]]]:
    """Return every watch that has something new, and a few others."""
    found = watches.with_news(user_id)
    return [pair for place, pair in enumerate(found) if pair[1] or place < QUIET_WATCHES]


def _examples() -> list[tuple[str, str, Link]]:
    if not settings.DEMO:
        return []
    from downloads.links.samples import examples

    return examples()


def _submit(request: HttpRequest, form: SubmitForm) -> DownloadTask:
    download, is_repeat = form.submit(person(request))
    if is_repeat and not download.lists_only:
        messages.info(request, _("This was in your queue already. It now has these options."))
    if not download.is_batch:  # A batch's page lists them for good.
        _warn_of(request, form.found.refused)
    return download


def _warn_of(request: HttpRequest, refused: list[LeftOut]) -> None:
    for refusal in refused[:REFUSALS_SHOWN]:
        messages.warning(request, _("Left out %(text)s: %(message)s") % refusal._asdict())
    if len(refused) > REFUSALS_SHOWN:
        messages.warning(
            request, _("%(count)s links were left out in all.") % {"count": len(refused)}
        )
