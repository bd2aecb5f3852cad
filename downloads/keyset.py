"""Paging by the last row seen, so that a deep page costs what the first one does."""

from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

from django.db.models import Q, QuerySet
from django.db.models.sql.datastructures import BaseTable

Rows = TypeVar("Rows", bound=QuerySet[Any, Any])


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


def after_in_one_pass(
    rows: QuerySet[Any, Any], ordering: Sequence[str], key: Sequence[object] | None, size: int
) -> list[Any]:
    """The same as `after`, for rows that no index holds in order: each query reads them all."""
    if key:
        rows = rows.filter(Q(*(tail for tail, _ in _tails(ordering, key)), _connector=Q.OR))
    return list(rows.order_by(*ordering)[:size])


def reverse(ordering: Sequence[str]) -> list[str]:
    return [field[1:] if field.startswith("-") else f"-{field}" for field in ordering]


def along(rows: Rows, index: str) -> Rows:
    """Read through this index, which holds the rows in order. Not for use in a subquery.

    When a range covers much of the table, MariaDB otherwise walks to the key instead of seeking.
    MySQL otherwise prefers a unique index, and sorts all that it finds there.
    """
    rows = rows.all()
    alias = rows.query.get_initial_alias()
    rows.query.alias_map[alias] = _HintedTable(rows.model._meta.db_table, alias, index)
    return rows


class _HintedTable(BaseTable):
    def __init__(self, table_name: str, alias: str, index: str) -> None:
        super().__init__(table_name, alias)
        self.index = index

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        table, params = super().as_sql(compiler, connection)
        hint = "FORCE INDEX ({})" if connection.vendor == "mysql" else "INDEXED BY {}"
        return f"{table} {hint.format(connection.ops.quote_name(self.index))}", params


def _ranges(
    rows: QuerySet[Any, Any], ordering: Sequence[str], key: Sequence[object]
) -> Iterator[QuerySet[Any, Any]]:
    """One index range a field. Joined by OR, a long tie would be scanned again for every page."""
    for tail, untied in _tails(ordering, key):
        part = rows.filter(tail).order_by(*untied)
        # Given two bounds on one column, SQLite seeks to the first. The key's is the nearer.
        part.query.where.children.reverse()
        yield part


def _tails(ordering: Sequence[str], key: Sequence[object]) -> Iterator[tuple[Q, Sequence[str]]]:
    """The runs of rows that follow `key`, nearest first, and the fields that order each run."""
    names = [field.removeprefix("-") for field in ordering]
    for depth in reversed(range(len(ordering))):
        tied = dict(zip(names[:depth], key, strict=False))
        beyond = f"{names[depth]}__{'lt' if ordering[depth].startswith('-') else 'gt'}"
        yield Q(**tied, **{beyond: key[depth]}), ordering[depth:]
