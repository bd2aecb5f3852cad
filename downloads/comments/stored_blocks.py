"""Reads the blocks of snapshots."""

from collections.abc import Iterator

from downloads.models import Block
from downloads.search import blocks
from project.chunks import in_chunks

BLOCKS_PER_QUERY = 200


def blocks_of(snapshot_ids: list[int]) -> Iterator[tuple[int, blocks.Unpacked]]:
    """Each with its snapshot's id. Queries are short, since mysqlclient holds a whole result."""
    for some in in_chunks(snapshot_ids):
        listed = Block.objects.filter(snapshot__in=some).values_list("snapshot", "pk")
        for pks in in_chunks([pk for _, pk in sorted(listed)], BLOCKS_PER_QUERY):
            rows = Block.objects.filter(pk__in=pks).values_list("snapshot", "pk", "data")
            for snapshot_id, _, data in sorted(rows):
                yield snapshot_id, blocks.unpack(bytes(data))
