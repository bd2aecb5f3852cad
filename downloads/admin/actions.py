"""The lists' actions. Each takes many rows, and says which it skipped and why."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

from django.contrib import admin, messages
from django.contrib.auth.models import User
from django.core.exceptions import ObjectDoesNotExist
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.utils.text import Truncator
from django.utils.translation import gettext, ngettext
from django.utils.translation import gettext_lazy as _

from downloads import actions
from downloads.models import DownloadTask, Watch
from downloads.refusals import Refusal, Refused
from project.accounts.people import person
from project.chunks import in_chunks
from project.database.bulk import let_others_write

MOST_ROWS_PER_ACTION = 5000  # An action runs inside the request.
ROWS_PER_TRANSACTION = 100
SECONDS_BETWEEN_GAPS = 0.2
MOST_ROWS_SHOWN = 8

Action = Callable[..., list[Any]]  # It takes a user and rows, and returns those that it changed.


@admin.action(description=_("Cancel the selected"), permissions=["change"])
def cancel(model_admin: admin.ModelAdmin, request: HttpRequest, tasks: QuerySet[Any]) -> None:
    groups = _grouped(_within_limit(request, tasks), lambda each: each.user_id)
    _apply(request, groups, actions.cancel, gettext("Cancelled"))


@admin.action(description=_("Retry the selected"), permissions=["change"])
def retry(model_admin: admin.ModelAdmin, request: HttpRequest, tasks: QuerySet[Any]) -> None:
    groups = _grouped(_within_limit(request, tasks), lambda each: each.batch_id or each)
    _apply(request, groups, actions.retry, gettext("Retried"))


@admin.action(description=_("Expire the selected"), permissions=["change"])
def expire(
    model_admin: admin.ModelAdmin, request: HttpRequest, tasks: QuerySet[Any]
) -> HttpResponse | None:
    """As Django's admin has it, the list's button sends `index`, and a confirmation does not."""
    chosen = _within_limit(request, tasks)
    if not (chosen and "index" in request.POST):
        groups = _grouped(chosen, lambda each: each.user_id)
        _apply(request, groups, actions.expire, gettext("Expired"))
        return None
    context = model_admin.admin_site.each_context(request) | {
        "title": gettext("Expire the selected?"),
        "opts": model_admin.opts,
        "count": len(chosen),
        "shown": chosen[:MOST_ROWS_SHOWN],
        "others": max(len(chosen) - MOST_ROWS_SHOWN, 0),
        "has_batch": any(each.is_batch for each in chosen),
        # Each row is named, so that "all" does not grow while the page is being read.
        "pks": ",".join(str(each.pk) for each in chosen),
    }
    return TemplateResponse(request, "admin/downloads/expire.html", context)


@admin.action(description=_("Pause the selected"), permissions=["change"])
def pause(model_admin: admin.ModelAdmin, request: HttpRequest, watches: QuerySet[Any]) -> None:
    _apply_to_watches(request, watches, actions.pause_watch, gettext("Paused"))


@admin.action(description=_("Resume the selected"), permissions=["change"])
def resume(model_admin: admin.ModelAdmin, request: HttpRequest, watches: QuerySet[Any]) -> None:
    _apply_to_watches(request, watches, actions.resume_watch, gettext("Resumed"))


def _apply_to_watches(
    request: HttpRequest, watches: Iterable[Watch], action: Callable[[User, Watch], bool], verb: str
) -> None:
    def change(user: User, watch: Watch) -> list[Watch]:
        if not action(user, watch):
            raise Refused(Refusal.NOTHING_TO_CHANGE)
        return [watch]

    _apply(request, ([each] for each in _still_there(request, watches)), change, verb)


def _still_there(request: HttpRequest, rows: Iterable[Any]) -> list[Any]:
    if not (found := list(rows)):
        messages.warning(request, gettext("Nothing was changed. Those rows no longer exist."))
    return found


def _within_limit(request: HttpRequest, tasks: QuerySet[Any]) -> list[DownloadTask]:
    # Prefetching joins the keys by OR, and SQLite takes no more than 1,000 of those.
    rows = tasks.prefetch_related(None).select_related("user").order_by("pk")
    chosen = _still_there(request, rows[: MOST_ROWS_PER_ACTION + 1])
    if len(chosen) <= MOST_ROWS_PER_ACTION:
        return chosen
    refusal = gettext("Nothing was changed. Select at most %(limit)s rows at a time.")
    messages.error(request, refusal % {"limit": f"{MOST_ROWS_PER_ACTION:,}"})
    return []


def _grouped(tasks: list[DownloadTask], key: Callable[[DownloadTask], object]) -> list[list[Any]]:
    groups = defaultdict(list)
    for task in tasks:
        groups[key(task)].append(task)
    return [some for group in groups.values() for some in in_chunks(group, ROWS_PER_TRANSACTION)]


def _apply(request: HttpRequest, groups: Iterable[list[Any]], action: Action, verb: str) -> None:
    skipped: dict[str, list[Any]] = defaultdict(list)
    done, last_gap = 0, time.monotonic()
    for rows in groups:
        try:
            while rows:  # Asked again about the rows that it left, the action says why.
                changed = set(action(person(request), *rows))
                done, rows = done + len(changed), [each for each in rows if each not in changed]
        except Refused as refusal:
            skipped[str(refusal)] += rows
        except ObjectDoesNotExist:
            skipped[gettext("It has been deleted.")] += rows
        if time.monotonic() - last_gap > SECONDS_BETWEEN_GAPS:
            let_others_write()
            last_gap = time.monotonic()
    if done:
        text = ngettext("%(verb)s: %(count)s row.", "%(verb)s: %(count)s rows.", done)
        messages.success(request, text % {"verb": verb, "count": f"{done:,}"})
    for reason, rows in skipped.items():
        listed = Truncator(", ".join(map(str, rows))).words(12)
        text = gettext("Skipped %(count)s (%(rows)s): %(reason)s")
        messages.warning(request, text % {"count": len(rows), "rows": listed, "reason": reason})
