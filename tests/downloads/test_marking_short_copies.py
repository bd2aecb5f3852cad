"""The migration that marks stored copies which say "complete" and are short."""

from datetime import UTC, datetime
from importlib import import_module

import pytest
from django.apps import apps

from downloads.models import Batch, Comment, DownloadTask, Snapshot
from downloads.reasons import Reason
from downloads.youtube.standin import Fault
from tests.downloads.queue.batches import links_to, make_videos, submit_batch
from tests.helpers import add_video, exported, ids_of, reloaded, true_ids, work_off

migration = import_module("downloads.migrations.0003_mark_short_copies")


def migrate_unmarked():
    Snapshot.objects.update(gap="")
    DownloadTask.objects.update(reason="")
    Batch.objects.update(reason="")
    migration.mark_short_copies(apps, None)


@pytest.mark.parametrize(
    ("resource", "reason"),
    [("commentThreads", Reason.ENDED_EARLY), ("comments", Reason.REPLIES_MISSING)],
)
def test_a_short_copy_is_marked_and_no_longer_reused(api, owner, friend, resource, reason):
    video = add_video(api, replies=lambda index: 50 * (index == 1))
    api.inject(Fault.EMPTY_LIST, resource, times=None)
    batch = submit_batch(owner, links_to(api, [video, *make_videos(1)]))
    work_off()
    stored = Comment.objects.count()

    migrate_unmarked()
    assert batch.tasks_in_order().first().reason == reason
    assert (reloaded(batch).reason, Comment.objects.count()) == (Reason.VIDEOS_MISSING, stored)
    api.clear_faults()
    assert ids_of(exported(friend, video)) == true_ids(video)


@pytest.mark.parametrize(
    ("options", "conditions"),
    [
        ({"threads": 0, "count_excess": 5}, {}),
        ({"replies": lambda _: 15, "withheld_replies": 15}, {}),
        ({"replies": lambda _: 50}, {"replies": False}),
        ({}, {"since": datetime(2026, 1, 1, tzinfo=UTC)}),
    ],
)
def test_a_normal_shortfall_is_left_alone(api, owner, options, conditions):
    task = exported(owner, add_video(api, **options), **conditions)
    migrate_unmarked()
    assert (reloaded(task).is_partial, reloaded(task).snapshot.gap) == (False, "")
