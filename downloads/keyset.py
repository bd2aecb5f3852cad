"""Paging by the last row seen, so that a deep page costs what the first one does."""

from collections.abc import Iterator, Sequence
from typing import Any

from django.db.models import QuerySet


def after(
    rows: QuerySet[Any, Any], ordering: Sequence[str], key: Sequence[object] | None, size: int
) -> list[Any]:
    """Up to `size` rows that follow the row whose ordering fields have the values `key`."""
    found: list[Any] = []
    for part in _ranges(rows, ordering, key) if key else [rows.order_by(*ordering)]:
        found += part[: size - len(found)]
        if len(found) == size:
            break
    return found


def _ranges(
    rows: QuerySet[Any, Any], ordering: Sequence[str], key: Sequence[object]
) -> Iterator[QuerySet[Any, Any]]:
    """One index range a field. Joined by OR, a long tie would be scanned again for every page."""
    names = [field.removeprefix("-") for field in ordering]
    for depth in reversed(range(len(ordering))):
        tied = dict(zip(names[:depth], key, strict=False))
        beyond = f"{names[depth]}__{'lt' if ordering[depth].startswith('-') else 'gt'}"
        yield rows.filter(**tied, **{beyond: key[depth]}).order_by(*ordering[depth:])
