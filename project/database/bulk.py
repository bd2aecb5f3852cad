"""Writes of many rows."""

import time
from collections.abc import Collection, Sequence
from typing import TypeVar

from django.db import connection
from django.db.models import Model

GAP_SECONDS = 0.05

M = TypeVar("M", bound=Model)


def newest_keys(model: type[Model], count: int) -> Sequence[int]:
    """Return the keys of the rows just inserted. The caller holds every inserter's lock.

    They are read singly only if they have gaps, since SQLite waits for the GIL after every row.
    """
    if not count:
        return []
    table, key = model._meta.db_table, model._meta.pk.column
    newest = f"SELECT {key} FROM {table} ORDER BY {key} DESC LIMIT {count}"
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT MIN({key}), MAX({key}) FROM ({newest}) AS newest")
        first, last = cursor.fetchone()
        if last - first + 1 == count:
            return range(first, last + 1)
        cursor.execute(newest)
        return sorted(each for (each,) in cursor.fetchall())


def create_all(rows: Sequence[M]) -> None:
    """Insert the rows and set their keys, on MySQL too. The caller holds the inserters' lock."""
    if not rows:
        return
    model = type(rows[0])
    model._default_manager.bulk_create(rows)
    if rows[0].pk is None:
        for row, key in zip(rows, newest_keys(model, len(rows)), strict=True):
            row.pk = key


def update_all(rows: Sequence[Model], names: Collection[str]) -> None:
    """Save those fields of each row, without signals.

    `save` and `bulk_update` take several times as long to build their SQL as it takes to run.
    """
    if not rows:
        return
    meta, quote = rows[0]._meta, connection.ops.quote_name
    fields = [each for each in meta.concrete_fields if each.name in names]
    *changes, key = (f"{quote(str(each.column))} = %s" for each in (*fields, meta.pk))
    statement = f"UPDATE {quote(meta.db_table)} SET {', '.join(changes)} WHERE {key}"
    with connection.cursor() as cursor:
        for row in rows:
            values = (f.get_db_prep_save(f.pre_save(row, add=False), cursor.db) for f in fields)
            cursor.execute(statement, [*values, row.pk])


def upsert(model: type[M], rows: Sequence[M], *fields: str) -> None:
    """Insert the rows. Where the primary key is taken, set those fields instead."""
    key = ["pk"] if connection.features.supports_update_conflicts_with_target else None
    model._default_manager.bulk_create(
        rows, update_conflicts=True, update_fields=fields, unique_fields=key
    )


def let_others_write() -> None:
    """Pause between the transactions of a long write, since SQLite has no line for its lock."""
    time.sleep(GAP_SECONDS)
