"""Removes text so that none of it stays in SQLite's file.

`secure_delete` zeroes a row where it is. But SQLite also moves rows between pages to keep them
full, and may leave the old copy behind, where nothing ever zeroes it. VACUUM would, but it stops
every writer for as long as it takes to copy the whole database.
"""

from array import array
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db import connection, models, transaction
from django.db.models import QuerySet

from downloads.models import Block, Comment, Description
from project.database import write_ahead_log
from project.database.bulk import let_others_write

IDS_PER_STEP: dict[type[models.Model], int] = {Comment: 2000, Block: 500, Description: 500}
# A delete moves rows of the few pages on either side of it. These fill more than ten.
NEIGHBOURS = 500


def erase(rows: QuerySet[Any]) -> None:
    """Delete in short steps, since one long delete would hold up every other writer on SQLite."""
    for ids in _steps(rows):
        write_ahead_log.before_writing()
        with transaction.atomic(), _text_hidden_around(rows.model, ids[0], ids[-1]):
            rows.model._default_manager.filter(pk__in=ids).delete()


@contextmanager
def rewriting(model: type[models.Model]) -> Iterator[None]:
    """Open a transaction that ends by writing a small table anew, without stale copies of rows."""
    if connection.vendor != "sqlite":
        yield
        return
    table = model._meta.db_table
    with connection.constraint_checks_disabled(), transaction.atomic():
        yield
        _execute(
            f"CREATE TEMP TABLE kept AS SELECT * FROM {table}",
            f"DELETE FROM {table}",
            f"INSERT INTO {table} SELECT * FROM kept ORDER BY {model._meta.pk.column}",
            "DROP TABLE kept",
        )


def _steps(rows: QuerySet[Any]) -> Iterator[list[int]]:
    ids = array("q", sorted(rows.values_list("pk", flat=True)))
    start = 0
    while start < len(ids):
        if start:
            let_others_write()
        end = bisect_left(ids, ids[start] + IDS_PER_STEP[rows.model])
        yield ids[start:end].tolist()
        start = end


@contextmanager
def _text_hidden_around(model: type[models.Model], first: int, last: int) -> Iterator[None]:
    """Rows hold zeros while they may be moved. An update that keeps a row's size moves nothing."""
    if connection.vendor != "sqlite":
        yield
        return
    ids = model._default_manager.values_list("pk", flat=True)
    low = min(ids.filter(pk__lte=first).order_by("-pk")[:NEIGHBOURS], default=first)
    high = max(ids.filter(pk__gte=last).order_by("pk")[:NEIGHBOURS], default=last)
    table, near = model._meta.db_table, f"id BETWEEN {low} AND {high}"
    columns = ", ".join(_text_columns(model))
    zeros = ", ".join(f"zeroblob(length(CAST({name} AS BLOB)))" for name in _text_columns(model))
    _execute(
        f"CREATE TEMP TABLE kept (id INTEGER PRIMARY KEY, {columns})",
        f"INSERT INTO kept SELECT id, {columns} FROM {table} WHERE {near}",
        f"UPDATE {table} SET ({columns}) = ({zeros}) WHERE {near}",
    )
    yield
    original = f"SELECT {columns} FROM kept WHERE kept.id = {table}.id"
    _execute(f"UPDATE {table} SET ({columns}) = ({original}) WHERE {near}", "DROP TABLE kept")


def _text_columns(model: type[models.Model]) -> list[str]:
    """The comments' ids are left out, since indexes hold them."""
    return [
        connection.ops.quote_name(str(field.column))
        for field in model._meta.concrete_fields
        if isinstance(field, models.BinaryField | models.CharField | models.TextField)
        and field.name not in ("comment_id", "parent_id")
    ]


def _execute(*statements: str) -> None:
    with connection.cursor() as cursor:
        for statement in statements:
            cursor.execute(statement)
