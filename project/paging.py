"""Pages of a list, newest first, that cost the same however long the list is."""

from dataclasses import dataclass
from typing import Generic, TypeVar

from django.db.models import Model, QuerySet
from django.http import HttpRequest

PAGE_SIZE = 25

T = TypeVar("T")
M = TypeVar("M", bound=Model)


@dataclass(frozen=True)
class Page(Generic[T]):
    """includes/pager.html shows its links."""

    items: list[T]
    is_first: bool
    next_before: int | str | None  # The value of `?before=` that gives the next page.


def newest_first(request: HttpRequest, rows: QuerySet[M], size: int = PAGE_SIZE) -> Page[M]:
    before = request.GET.get("before", "")
    if is_later := before.isdecimal() and len(before) < 19:
        rows = rows.filter(pk__lt=int(before))
    found = list(rows.order_by("-pk")[: size + 1])
    return Page(found[:size], not is_later, found[size - 1].pk if len(found) > size else None)
