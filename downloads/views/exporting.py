"""A file of the comments that a page shows for the same parameters."""

from contextlib import suppress
from typing import Any

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from downloads import actions
from downloads.access import COPY, OPEN
from downloads.comments.section import Section
from downloads.exports import descriptions
from downloads.exports.contents import shortfall_of
from downloads.keys import Key
from downloads.models import DownloadTask
from downloads.models.conditions import InvalidConditions
from downloads.refusals import LabelRefusal, Refusal, Refused
from downloads.views.comments import section_or_404
from downloads.views.forms import ExportForm
from project.accounts.people import person
from project.wall_clock import zone_name


def export(request: HttpRequest, key: Key) -> HttpResponse:
    """The page says what the file will hold, and its form queues exactly that."""
    is_sent, data = request.method == "POST", request.GET.copy()
    data.update(request.POST)
    # Staff who only look at the form have not asked for a copy, and the log must not say so.
    section = section_or_404(request, key, data, COPY if is_sent else OPEN)
    if not request.user.has_perm(COPY, section.download):
        raise Http404
    try:
        if not section.can_be_exported:
            raise Refused(Refusal.NO_STORED_COMMENTS)
        if section.has_replaced_copy:
            raise Refused(Refusal.CHECKED_MEANWHILE)
        if section.form.errors:
            raise Refused(Refusal.BAD_FILE_OPTIONS)
        if is_sent:
            return redirect(_queue(request, section))
    except Refused as refusal:
        messages.error(request, str(refusal))
        return redirect(section.page_address)
    return render(request, "downloads/export.html", _context(section))


def _context(section: Section) -> dict[str, Any]:
    download, conditions = section.download, section.conditions
    selection = section.with_muted or section.whole
    form = ExportForm.like(
        conditions, selection.orders, section.memberships, is_file=not section.watch
    )
    return {
        "download": download,
        "section": section,
        "form": form,
        "count": selection.count(),
        "limits": descriptions.limits(conditions.localized(zone_name(), None), for_owner=True),
        "is_partial": bool(shortfall_of(download, selection.excerpts, section.part)),
    }


def _queue(request: HttpRequest, section: Section) -> DownloadTask:
    user, form = person(request), ExportForm(request.POST)
    part = section.part._replace(last_comment=(section.with_muted or section.whole).last_comment)
    if form.is_valid():
        with suppress(InvalidConditions):
            conditions = form.applied_to(section.conditions, user.pk)
            return actions.export(user, section.download, conditions, part)
    raise Refused(
        LabelRefusal.NEEDS_A_CODEBOOK if form.has_error("per_coder") else Refusal.BAD_FILE_OPTIONS
    )
