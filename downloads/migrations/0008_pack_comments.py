"""Gives stored comments the blocks that searches read. It can be stopped and run again."""

from array import array
from collections.abc import Iterator
from typing import Any

from django.db import migrations, transaction

from downloads.search.blocks import pack
from project.chunks import in_chunks


def pack_comments(apps: Any, schema_editor: Any) -> None:
    snapshots = apps.get_model("downloads", "Snapshot").objects.filter(discarded=False, blocks=None)
    blocks = apps.get_model("downloads", "Block").objects
    comments = apps.get_model("downloads", "Comment").objects
    for snapshot_id in list(snapshots.values_list("pk", flat=True)):
        with transaction.atomic():
            for data in pack(_in_order_of_arrival(comments, snapshot_id)):
                blocks.create(snapshot_id=snapshot_id, data=data)


def _in_order_of_arrival(comments: Any, snapshot_id: int) -> Iterator[tuple[int, Any]]:
    ids = array("q", sorted(comments.filter(snapshot=snapshot_id).values_list("pk", flat=True)))
    for some in in_chunks(ids):
        for row in comments.filter(pk__in=some).order_by("pk").values_list(named=True):
            yield row.id, row


class Migration(migrations.Migration):
    atomic = False

    dependencies = [("downloads", "0007_batches_as_one")]

    operations = [migrations.RunPython(pack_comments)]
