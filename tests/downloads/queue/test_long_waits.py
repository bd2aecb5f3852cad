"""Work that waits for about as long as its data may be kept."""

from datetime import timedelta

import pytest

from downloads import clock, queue
from downloads.demo.standin import FakePlaylist
from downloads.housekeeping.expiry import expire_tasks
from downloads.models import Status, Video
from downloads.reasons import Reason
from tests.downloads.queue.batches import PLAYLIST, all_ids, links_to, make_videos, submit_batch
from tests.helpers import (
    add_video,
    ids_of,
    reloaded,
    rows_of,
    run_one_slice,
    submit,
    true_ids,
    work_off,
)

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("morning")]


def live_through(api, travel, days, *, quota):
    for _ in range(days):
        api.quota = quota
        work_off()
        travel(days=1)
        expire_tasks()


@pytest.mark.parametrize("days", [30, 4])
def test_a_batch_gives_its_partial_file_before_its_first_videos_expire(
    api, owner, travel, settings, days
):
    settings.RETENTION_DAYS = days
    api.add(FakePlaylist(PLAYLIST.value, videos := make_videos(45, threads=1)))
    batch = submit_batch(owner, [PLAYLIST])
    live_through(api, travel, 1, quota=4)
    live_through(api, travel, days - 2, quota=2)  # A look-up and a page.
    batch = reloaded(batch)
    assert (batch.status, batch.reason) == (Status.SUCCESS, Reason.OUT_OF_TIME)
    assert batch.expires_at - batch.finished_at > timedelta(days=1)
    done = set(
        batch.tasks.filter(status=Status.SUCCESS).values_list("video__youtube_id", flat=True)
    )
    assert ids_of(batch) == all_ids(each for each in videos if each.id in done) != []
    assert set(batch.tasks.values_list("reason", flat=True)) == {"", Reason.OUT_OF_TIME}


@pytest.mark.usefixtures("one_video_a_slice")
def test_a_batch_that_was_out_of_time_can_be_retried(api, owner, travel):
    batch = submit_batch(owner, links_to(api, videos := make_videos(3)))
    api.quota = 2
    work_off()
    travel(days=27, minutes=1)
    api.quota = 0
    work_off()
    assert ids_of(batch) == true_ids(videos[0])

    api.quota = None
    travel(days=1)
    queue.retry(batch)
    work_off()
    assert (ids_of(batch), reloaded(batch).is_partial) == (all_ids(videos), False)


def test_a_batch_that_is_out_of_time_leaves_a_task_that_was_there_before(api, owner, travel):
    videos = make_videos(2)
    links = links_to(api, videos)
    api.quota = 0
    alone = submit(owner, videos[0])
    batch = submit_batch(owner, links)
    travel(days=29, hours=23)
    work_off()
    assert not reloaded(batch).is_unfinished
    assert reloaded(alone).is_unfinished


def test_a_batch_that_can_begin_only_late_still_gets_its_time(api, owner, travel, settings):
    settings.RETENTION_DAYS = 1
    api.quota = 0
    batch = submit_batch(owner, links_to(api, videos := make_videos(3)))
    work_off()
    api.quota = None
    travel(hours=15)
    work_off()
    assert ids_of(batch) == all_ids(videos)


@pytest.mark.parametrize("pages_before", [0, 1])
def test_the_uploader_is_known_after_expiry_has_blanked_the_video(
    api, owner, travel, settings, pages_before
):
    settings.QUEUE_SLICE_SECONDS = 0
    video = add_video(api, 250)
    api.quota = 1 + 20 * pages_before
    task = submit(owner, video)
    run_one_slice()
    Video.objects.update(refreshed_at=clock.now() - timedelta(days=30))
    expire_tasks()
    assert Video.objects.get().channel_id == ""

    api.quota = None
    travel(days=1)
    work_off()
    rows = rows_of(task)
    own = [row for row in rows if row["author_channel_id"] == video.channel_id]
    assert [row for row in rows if row["by_uploader"]] == own != []


def test_videos_that_have_waited_are_counted_again_together(api, owner, travel):
    batch = submit_batch(owner, links_to(api, make_videos(5)))
    run_one_slice()
    grown = make_videos(5, threads=4)
    api.add(*grown)
    travel(hours=2)
    Video.objects.update(refreshed_at=clock.now())  # As someone else's fetch does.
    work_off()
    counts = [task.snapshot.youtube_count for task in batch.tasks_in_order()]
    assert (counts, api.count("videos")) == ([video.comment_count for video in grown], 2)
