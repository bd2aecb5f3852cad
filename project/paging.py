"""Paging by the last row seen, so that a deep page costs what the first one does."""

import heapq
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from operator import attrgetter
from typing import Any, Generic, Self, TypeVar

from django.db.models import Model, Q, QuerySet
from django.http import HttpRequest

from project.database.index_hints import using_index

PAGE_SIZE = 25
TOP = 10**18  # Above every key.
EPOCH, MICROSECOND = datetime(1970, 1, 1, tzinfo=UTC), timedelta(microseconds=1)

T = TypeVar("T")
U = TypeVar("U")
M = TypeVar("M", bound=Model)
Rows = TypeVar("Rows", bound=QuerySet[Any])

Key = Sequence[object]  # The values of a row's ordering fields.
Params = Mapping[str, object]


@dataclass(frozen=True)
class Page(Generic[T]):
    """The tag `pager` shows its links."""

    items: list[T]
    is_first: bool = True
    next: Params | None = None  # The parameters that ask for that page.
    previous: Params | None = None

    def showing(self, items: list[U]) -> "Page[U]":
        return Page(items, self.is_first, self.next, self.previous)


@dataclass(frozen=True)
class Pager:
    rows: QuerySet[Any, Any]
    ordering: Sequence[str]
    # Goes after the key's own bound: of two bounds on one column, SQLite seeks to the first.
    where: Q = field(default_factory=Q)
    index: str = ""  # One that holds the rows in order.

    def after(self, key: Key | None, size: int) -> list[Any]:
        found: list[Any] = []
        with using_index(self.rows.model, self.index) if self.index else nullcontext():
            for bound, ordering in self._queries(key):
                rows = self.rows.filter(bound).filter(self.where).order_by(*ordering)
                found += rows[: size - len(found)]
                if len(found) == size:
                    break
        return found

    def reversed(self) -> Self:
        opposite = [name[1:] if name.startswith("-") else f"-{name}" for name in self.ordering]
        return replace(self, ordering=opposite)

    def key_of(self, row: Model) -> Key:
        return [getattr(row, name.removeprefix("-")) for name in self.ordering]

    def _queries(self, key: Key | None) -> list[tuple[Q, Sequence[str]]]:
        """One index range a field. Joined by OR, a long tie would be scanned for every page."""
        return list(self._runs_after(key)) if key else [(Q(), self.ordering)]

    def _runs_after(self, key: Key) -> Iterator[tuple[Q, Sequence[str]]]:
        """The runs of rows that follow `key`, nearest first, and the fields that order each."""
        names = [name.removeprefix("-") for name in self.ordering]
        for depth in reversed(range(len(names))):
            tied = dict(zip(names[:depth], key, strict=False))
            beyond = f"{names[depth]}__{'lt' if self.ordering[depth].startswith('-') else 'gt'}"
            yield Q(**tied, **{beyond: key[depth]}), self.ordering[depth:]


def newest_first(request: HttpRequest, rows: QuerySet[M], index: str = "") -> Page[M]:
    key = places(request.GET.get("before", ""), 1)
    found = Pager(rows, ["-pk"], index=index).after(key, PAGE_SIZE + 1)
    shown = found[:PAGE_SIZE]
    return Page(shown, not key, {"before": shown[-1].pk} if len(found) > PAGE_SIZE else None)


def older_than(rows: Rows, time_field: str, before: str) -> Rows:
    """The rows that follow a place which `by_time` gave, the newest first."""
    rows = rows.order_by(f"-{time_field}", "-pk")
    if not (place := re.fullmatch(r"([0-9]{1,17})\.([0-9]{1,18})", before)):
        return rows
    time = EPOCH + int(place[1]) * MICROSECOND
    return rows.filter(**{f"{time_field}__lte": time}).exclude(
        **{time_field: time}, pk__gte=place[2]
    )


def by_time(older: QuerySet[M] | list[M], time_field: str, before: str) -> Page[M]:
    found = list(older[: PAGE_SIZE + 1])
    if len(found) <= PAGE_SIZE:
        return Page(found, not before)
    last = found[PAGE_SIZE - 1]
    place = f"{(getattr(last, time_field) - EPOCH) // MICROSECOND}.{last.pk}"
    return Page(found[:PAGE_SIZE], not before, {"before": place})


def places(before: str, count: int) -> list[int] | None:
    """Tables are numbered apart, so the key of a page of several holds a place in each."""
    is_key = re.fullmatch(r"\.".join(["[0-9]{1,18}"] * count), before)
    return list(map(int, before.split("."))) if is_key else None


def merged(lists: Sequence[Sequence[Any]], time_field: str, *, is_first: bool) -> Page[Any]:
    """Each list has the newest rows of a table below its place, one more than fit on a page."""
    rows = list(heapq.merge(*lists, key=attrgetter(time_field), reverse=True))
    shown, rest = rows[:PAGE_SIZE], rows[PAGE_SIZE:]
    # Just above the table's first row that did not fit, or 0 if none is left.
    tops = [next((row.pk + 1 for row in each if row in rest), 0) for each in lists]
    return Page(shown, is_first, {"before": ".".join(map(str, tops))} if rest else None)


def number(text: str) -> int:
    """Return the one number in a parameter, or else 0."""
    [found] = places(text, 1) or [0]
    return found
