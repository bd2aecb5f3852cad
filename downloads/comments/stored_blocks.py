"""Reads the blocks of snapshots, and packs them again after a migration has deleted them."""

from array import array
from collections.abc import Iterator
from typing import Any

import orjson
from django.db import connection, transaction
from django.db.models import Exists, Model, OuterRef

from downloads.models import Block, Comment, Snapshot
from downloads.models.mark import label_key
from downloads.search import blocks
from project.chunks import in_chunks

BLOCKS_PER_QUERY = 200


def blocks_of(snapshot_ids: list[int]) -> Iterator[tuple[int, blocks.Unpacked]]:
    """Yield each block after its snapshot's id, in short queries: mysqlclient holds a result."""
    for some in in_chunks(snapshot_ids):
        for listed in in_chunks(_listed(some), BLOCKS_PER_QUERY):
            data = dict(_pairs(Block, "id", "data", [pk for _, pk in listed]))
            for snapshot_id, pk in listed:
                if pk in data:  # Expiry may be deleting them.
                    yield snapshot_id, blocks.unpack(data[pk])


def _listed(snapshot_ids: list[int]) -> list[tuple[int, int]]:
    """Return, in order, each snapshot's id with the key of each block of its layers."""
    layers = _pairs(Snapshot, "id", "layers", snapshot_ids)
    tops = {layer: pk for pk, own in layers for layer in orjson.loads(own) or [pk]}
    found = _pairs(Block, "snapshot_id", "id", list(tops))
    return sorted((tops[layer], pk) for layer, pk in found)


def _pairs(model: type[Model], key: str, column: str, keys: list[int]) -> Iterator[tuple[int, Any]]:
    """Yield the key and a column of the rows with these keys. The ORM is slow over so many keys."""
    for some in in_chunks(keys):
        table, places = model._meta.db_table, ", ".join(["%s"] * len(some))
        with connection.cursor() as cursor:
            cursor.execute(f"SELECT {key}, {column} FROM {table} WHERE {key} IN ({places})", some)
            yield from cursor.fetchall()


def pack_missing_blocks() -> None:
    """A snapshot gets all of its blocks or none, so an interrupted run can be repeated."""
    has_comments = Exists(Comment.objects.filter(snapshot=OuterRef("pk")))
    unpacked = Snapshot.objects.filter(has_comments, discarded=False, blocks=None)
    for pk in list(unpacked.values_list("pk", flat=True)):
        with transaction.atomic():
            # Another host may be starting too.
            snapshot = Snapshot.objects.select_for_update().filter(pk=pk).first()
            if snapshot and not snapshot.blocks.exists():
                for data in blocks.pack(_in_order_of_arrival(snapshot), label_key):
                    snapshot.blocks.create(data=data)


def _in_order_of_arrival(snapshot: Snapshot) -> Iterator[tuple[int, Any]]:
    ids = array("q", sorted(snapshot.comments.values_list("pk", flat=True)))
    for some in in_chunks(ids):
        rows = Comment.objects.filter(pk__in=some).order_by("pk").values_list(named=True)
        yield from ((row.id, row) for row in rows)
