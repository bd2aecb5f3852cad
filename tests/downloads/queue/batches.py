"""What the tests of batches share."""

from datetime import UTC, datetime, timedelta

from downloads.demo.standin import FakeVideo
from downloads.links import Kind, Link
from downloads.models.conditions import Conditions
from tests.helpers import (
    submit_links,
    true_ids,
)

PLAYLIST = Link(Kind.PLAYLIST, "PL" + "x" * 32)
CHANNEL_ID = "UC" + "x" * 22


def make_videos(count, threads=2):
    """The newest first."""
    day = datetime(2025, 6, 1, tzinfo=UTC)
    return [
        FakeVideo(f"video{n:06}", threads, title=f"Video {n}", newest=day - timedelta(days=30 * n))
        for n in range(count)
    ]


def links_to(api, videos):
    for video in videos:
        api.add(video)
    return [Link(Kind.VIDEO, video.id) for video in videos]


def submit_batch(user, links, format="jsonl", **options):
    return submit_links(user, links, Conditions(format=format), **options)


def all_ids(videos):
    return [each for video in videos for each in true_ids(video)]


def video_ids(batch):
    return [task.video.youtube_id for task in batch.tasks_in_order()]
