"""A migration may delete the blocks, and today's code then packs them from the comments."""

import pytest
from django.core.management import call_command

from downloads.models import Block, Snapshot
from downloads.search import blocks
from project.server import first_run
from tests.helpers import add_video, exported


def packed():
    """What each snapshot's blocks hold, wherever one block ends and the next begins."""
    found = {}
    for block in Block.objects.order_by("pk"):
        numbers, names, texts = blocks.unpack(bytes(block.data))
        columns = (numbers["id"], numbers["flags"], names.listed(), texts.listed())
        found.setdefault(block.snapshot_id, []).extend(zip(*columns, strict=True))
    return found


@pytest.fixture
def before(api, owner):
    for name in ("firstVideo1", "otherVideo1"):
        exported(owner, add_video(api, 120, name))
    before = packed()
    assert len(before) == 2
    Block.objects.all().delete()
    return before


def test_migrate_ends_by_packing(before):
    call_command("migrate", verbosity=0, plan=True)
    assert packed() == {}
    call_command("migrate", verbosity=0)
    assert packed() == before


def test_the_next_command_finishes_a_packing_that_was_interrupted(before, monkeypatch):
    pack, calls = blocks.pack, []

    def interrupted_in_second_snapshot(rows, label_key):
        calls.append(rows)
        yield from pack(rows, label_key)
        if len(calls) == 2:
            raise KeyboardInterrupt

    monkeypatch.setattr(blocks, "pack", interrupted_in_second_snapshot)
    with pytest.raises(KeyboardInterrupt):
        first_run.prepare_database()
    assert len(packed()) == 1
    first_run.prepare_database()
    assert (packed(), len(calls)) == (before, 3)


def test_comments_that_are_being_deleted_are_not_packed(before):
    Snapshot.objects.update(discarded=True)
    first_run.prepare_database()
    assert packed() == {}
