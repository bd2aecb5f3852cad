"""Erases the text that an expired download's own row holds, since the row itself stays.

A filter can name a commenter or quote a comment, and so can an error.
"""

from typing import Any

from django.db.models import Q, QuerySet

from downloads import queue
from downloads.housekeeping import erasing
from downloads.models import KINDS_OF_WORK, Status
from downloads.models.conditions import TYPED_FILTERS, with_typed_text_erased


def is_left() -> bool:
    return any(each.exists() for each in _holders())


def erase() -> None:
    for works in filter(QuerySet.exists, _holders()):
        # Under the lock, so that none is retried meanwhile.
        with erasing.rewriting(works.model), queue.locked():
            for pk, conditions in list(works.values_list("pk", "task_conditions")):
                erased = with_typed_text_erased(conditions)
                works.filter(pk=pk).update(task_conditions=erased, last_error="")


def _holders() -> list[QuerySet[Any]]:
    has_text = ~Q(last_error="")
    for name in TYPED_FILTERS:
        has_text |= Q(task_conditions__icontains=f'"{name}":')
    return [kind.objects.filter(has_text, status=Status.EXPIRED) for kind in KINDS_OF_WORK]
