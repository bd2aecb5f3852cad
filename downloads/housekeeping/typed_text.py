"""Erases the text that an expired download's own row holds, since the row itself stays.

A filter can name a commenter or quote a comment, and so can an error.
"""

from django.db.models import Q, QuerySet

from downloads import queue
from downloads.housekeeping import erasing
from downloads.models import DownloadTask, Status
from downloads.models.conditions import TYPED_FILTERS, with_typed_text_erased


def is_left() -> bool:
    return _holders().exists()


def erase() -> None:
    if not is_left():
        return
    # Under the lock, so that none is retried meanwhile.
    with erasing.rewriting(DownloadTask), queue.locked():
        for pk, conditions in list(_holders().values_list("pk", "task_conditions")):
            erased = with_typed_text_erased(conditions)
            DownloadTask.objects.filter(pk=pk).update(task_conditions=erased, last_error="")


def _holders() -> QuerySet[DownloadTask]:
    has_text = ~Q(last_error="")
    for name in TYPED_FILTERS:
        has_text |= Q(task_conditions__icontains=f'"{name}":')
    return DownloadTask.objects.filter(has_text, status=Status.EXPIRED)
