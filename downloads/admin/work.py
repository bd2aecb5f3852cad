"""What the lists of tasks and of batches share."""

import json
from collections import defaultdict
from collections.abc import Callable
from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest
from django.template.loader import render_to_string
from django.utils.html import format_html
from django.utils.text import Truncator
from django.utils.translation import gettext, ngettext
from django.utils.translation import gettext_lazy as _

from downloads import queue
from downloads.models import Work
from downloads.refusals import Refused
from project.accounts.people import is_deleting_a_person

# An action runs inside the request, a few milliseconds a row.
MOST_ROWS_PER_ACTION = 5000


class WorkAdmin(admin.ModelAdmin):
    actions = ["cancel", "retry", "expire"]
    ordering = ["-pk"]
    list_per_page = 50
    # Each of these would count the whole table again.
    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER

    class Media:
        css = {"all": ["threadsheet/admin.css"]}

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Work | None = None) -> bool:
        return obj is None and super().has_change_permission(request)

    def has_delete_permission(self, request: HttpRequest, obj: Work | None = None) -> bool:
        """Never by itself, but it must not stand in the way of deleting its owner."""
        return is_deleting_a_person(request)

    @admin.display(description=_("status"), ordering="status")
    def badge(self, work: Work) -> str:
        return render_to_string("downloads/badge.html", {"work": work})

    @admin.display(description=_("reason"))
    def explanation(self, work: Work) -> str:
        return work.explanation

    @admin.display(description=_("conditions"))
    def conditions(self, work: Work) -> str:
        return format_html("<code>{}</code>", json.dumps(work.task_conditions, ensure_ascii=False))

    @admin.action(description=_("Cancel the selected"), permissions=["change"])
    def cancel(self, request: HttpRequest, works: QuerySet[Any]) -> None:
        self._apply(request, works, queue.cancel, gettext("Cancelled"))

    @admin.action(description=_("Retry the selected"), permissions=["change"])
    def retry(self, request: HttpRequest, works: QuerySet[Any]) -> None:
        self._apply(request, works, queue.retry, gettext("Retried"))

    @admin.action(description=_("Expire the selected"), permissions=["change"])
    def expire(self, request: HttpRequest, works: QuerySet[Any]) -> None:
        self._apply(request, works, queue.expire, gettext("Expired"))

    def _apply(
        self,
        request: HttpRequest,
        works: QuerySet[Any],
        action: Callable[[Work], object],
        verb: str,
    ) -> None:
        chosen = list(works.order_by("pk")[: MOST_ROWS_PER_ACTION + 1])
        if len(chosen) > MOST_ROWS_PER_ACTION:
            refusal = gettext("Nothing was changed. Select at most %(limit)s rows at a time.")
            messages.error(request, refusal % {"limit": f"{MOST_ROWS_PER_ACTION:,}"})
            return
        skipped = defaultdict(list)
        for work in chosen:
            try:
                action(work)
                self.log_change(request, work, verb)
            except Refused as reason:
                skipped[str(reason)].append(str(work.pk))
        _report(request, verb, len(chosen) - sum(map(len, skipped.values())), skipped)


def _report(request: HttpRequest, verb: str, done: int, skipped: dict[str, list[str]]) -> None:
    if done:
        text = ngettext("%(verb)s: %(count)s row.", "%(verb)s: %(count)s rows.", done)
        messages.success(request, text % {"verb": verb, "count": done})
    for reason, ids in skipped.items():
        listed = Truncator(", ".join(ids)).words(10)
        text = gettext("Skipped %(count)s (id %(ids)s): %(reason)s")
        messages.warning(request, text % {"count": len(ids), "ids": listed, "reason": reason})
