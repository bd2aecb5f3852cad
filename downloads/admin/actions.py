"""Cancel, retry and expire, for many rows at once."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.admin.helpers import ActionForm
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.utils.text import Truncator
from django.utils.translation import gettext, gettext_noop, ngettext
from django.utils.translation import gettext_lazy as _

from downloads import actions
from downloads.models import DownloadTask
from downloads.refusals import Refused
from project.accounts.people import person
from project.database.bulk import let_others_write

# An action runs inside the request, a few milliseconds a row.
MOST_ROWS_PER_ACTION = 5000
ROWS_BETWEEN_GAPS = 30
MOST_ROWS_SHOWN = 8


class AskingForm(ActionForm):
    """Only the list's own form has this field, so a script's POST is not asked to confirm."""

    ask_first = forms.BooleanField(label="", required=False, initial=1, widget=forms.HiddenInput)


@admin.action(description=_("Cancel the selected"), permissions=["change"])
def cancel(model_admin: admin.ModelAdmin, request: HttpRequest, tasks: QuerySet[Any]) -> None:
    apply(request, _within_limit(request, tasks), actions.cancel, gettext_noop("Cancelled"))


@admin.action(description=_("Retry the selected"), permissions=["change"])
def retry(model_admin: admin.ModelAdmin, request: HttpRequest, tasks: QuerySet[Any]) -> None:
    apply(request, _within_limit(request, tasks), actions.retry, gettext_noop("Retried"))


@admin.action(description=_("Expire the selected"), permissions=["change"])
def expire(
    model_admin: admin.ModelAdmin, request: HttpRequest, tasks: QuerySet[Any]
) -> HttpResponse | None:
    chosen = _within_limit(request, tasks)
    if chosen and "ask_first" in request.POST:
        return _ask_to_expire(model_admin, request, chosen)
    apply(request, chosen, actions.expire, gettext_noop("Expired"))
    return None


def _ask_to_expire(
    model_admin: admin.ModelAdmin, request: HttpRequest, chosen: list[DownloadTask]
) -> HttpResponse:
    """The page names each row, so that "all" does not grow while it is being read."""
    context = model_admin.admin_site.each_context(request) | {
        "title": gettext("Expire the selected?"),
        "opts": model_admin.opts,
        "count": len(chosen),
        "shown": chosen[:MOST_ROWS_SHOWN],
        "others": max(len(chosen) - MOST_ROWS_SHOWN, 0),
        "pks": ",".join(str(task.pk) for task in chosen),
    }
    return TemplateResponse(request, "admin/downloads/expire.html", context)


def _within_limit(request: HttpRequest, tasks: QuerySet[Any]) -> list[DownloadTask]:
    # Prefetching joins the keys by OR, and SQLite takes no more than 1,000 of those.
    chosen = list(tasks.prefetch_related(None).order_by("pk")[: MOST_ROWS_PER_ACTION + 1])
    if len(chosen) <= MOST_ROWS_PER_ACTION:
        return chosen
    refusal = gettext("Nothing was changed. Select at most %(limit)s rows at a time.")
    messages.error(request, refusal % {"limit": f"{MOST_ROWS_PER_ACTION:,}"})
    return []


def apply(
    request: HttpRequest, chosen: list[Any], action: Callable[[Any, Any], object], verb: str
) -> None:
    skipped = defaultdict(list)
    for number, task in enumerate(chosen, 1):
        if number % ROWS_BETWEEN_GAPS == 0:
            let_others_write()
        try:
            action(person(request), task)
        except Refused as reason:
            skipped[str(reason)].append(str(task.pk))
    _report(request, gettext(verb), len(chosen) - sum(map(len, skipped.values())), skipped)


def _report(request: HttpRequest, verb: str, done: int, skipped: dict[str, list[str]]) -> None:
    if done:
        text = ngettext("%(verb)s: %(count)s row.", "%(verb)s: %(count)s rows.", done)
        messages.success(request, text % {"verb": verb, "count": done})
    for reason, ids in skipped.items():
        listed = Truncator(", ".join(ids)).words(10)
        text = gettext("Skipped %(count)s (id %(ids)s): %(reason)s")
        messages.warning(request, text % {"count": len(ids), "ids": listed, "reason": reason})
