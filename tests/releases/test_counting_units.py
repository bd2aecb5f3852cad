"""What a download spent before downloads were billed is worked out from its snapshots."""

from datetime import timedelta
from importlib import import_module

import pytest

from downloads import clock
from downloads.links import Kind, Link
from downloads.models import DownloadTask, Snapshot
from downloads.models.conditions import Conditions
from tests.helpers import submit_links, submit_video

migration = import_module("downloads.migrations.0028_units_of_downloads")


@pytest.mark.usefixtures("morning")
def test_a_snapshot_counts_once_for_whoever_asked_first(owner, friend):
    first = submit_video(owner, "testVideo01", Conditions())
    batch = submit_links(friend, [Link(Kind.VIDEO, f"testVideo0{n}") for n in "123"], Conditions())
    DownloadTask.objects.update(purpose=1)  # As a fetch was numbered then.
    Snapshot.objects.update(units=5)
    older = Snapshot.objects.filter(video__youtube_id="testVideo03")
    older.update(units=7, started_at=clock.now() - timedelta(days=2))
    found = migration._by_amounts(DownloadTask.objects, clock.quota_day(clock.now()))
    assert found == {(5, 5): [first.pk], (12, 5): [batch.pk]}
