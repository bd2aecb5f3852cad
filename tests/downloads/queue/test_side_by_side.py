"""One slice, and several small videos of a batch."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from downloads import queue
from downloads.demo.standin import FakePlaylist, FakeVideo
from downloads.models import DownloadTask, QuotaUse, Snapshot, Turn
from downloads.models.conditions import Conditions
from downloads.queue import turns
from downloads.slices import fetch, storing
from downloads.slices.fetch import CLAIMED_AT_ONCE
from downloads.youtube.prefetching import PAGES_PER_SLOT
from tests.downloads.queue.batches import PLAYLIST, all_ids, links_to, make_videos, submit_batch
from tests.faults import evidence
from tests.helpers import (
    add_video,
    asks_for,
    ids_of,
    reloaded,
    run_one_slice,
    run_out_attempts,
    sheets_of,
    submit,
    submit_links,
    true_ids,
    work_off,
)
from tests.standin import Fault


def expanded(api, user, videos, **options):
    batch = submit_batch(user, links_to(api, videos), **options)
    assert run_one_slice().expanded
    return batch


def statuses(batch):
    return [task.status for task in batch.tasks_in_order()]


@pytest.fixture
def before_storing(monkeypatch):
    """Calls a function with the number of each page that is about to be stored."""

    def watch(action):
        prepare, pages = storing.pack, []

        def watched(*arguments):
            pages.append(None)
            action(len(pages))
            return prepare(*arguments)

        monkeypatch.setattr(storing, "pack", watched)

    return watch


def test_one_slice_fetches_them_all_within_its_bounds(api, owner, before_storing):
    videos = [
        FakeVideo(f"video{n:06}", 3 + n % 2 * 110, replies=lambda t: 7 * (t < 3)) for n in range(24)
    ]
    batch, api.latency, slots, unstored = expanded(api, owner, videos), 0.02, set(), []

    def note(page):
        slots.add(turns.running())
        stored = sum(
            each.get("page", 0) for each in Snapshot.objects.values_list("cursor", flat=True)
        )
        unstored.append(api.count("commentThreads") - stored)

    before_storing(note)
    run_one_slice()
    assert (set(statuses(batch)), slots) == ({"SUCCESS"}, {1})
    assert 1 < max(unstored) <= PAGES_PER_SLOT
    assert 1 < max(evidence.requests_at_once(api)) <= 8
    work_off()
    assert ids_of(batch) == all_ids(videos)
    units = [video.fewest_units() - 1 for video in videos]
    assert [task.snapshot.units for task in batch.tasks_in_order()] == units
    assert QuotaUse.objects.get().units == api.count() == sum(units) + 1


def test_only_the_combined_file_is_written_and_a_videos_own_comes_on_demand(
    api, owner, signed_in, settings, monkeypatch
):
    monkeypatch.setattr(fetch, "ROWS_ON_DEMAND", 50)
    videos = [
        FakeVideo("smallVideo1", 5, title="Small", replies=lambda n: n),
        FakeVideo("largeVideo1", 60),
    ]
    batch = submit_batch(owner, links_to(api, videos), format="xlsx")
    work_off()
    small, large = batch.tasks_in_order()
    for task, video in zip((small, large), videos, strict=True):
        assert 'id="download"' in signed_in(owner).get(task.get_absolute_url()).text
        response = signed_in(owner).get(f"{task.get_absolute_url()}file/")
        rows = sheets_of(b"".join(response.streaming_content))["Comments"][1:]
        assert ([row[0] for row in rows], task.row_count) == (true_ids(video), len(rows))
        assert response["Content-Disposition"].endswith(f'{video.title} [{video.id}].xlsx"')
    written = {f"exports/{path.name}" for path in settings.MEDIA_ROOT.rglob("*.xlsx")}
    assert written == {reloaded(batch).file.name, large.file.name}


def test_it_gives_way_to_another_person(api, owner, friend, before_storing):
    batch, video = expanded(api, owner, make_videos(45)), add_video(api)
    before_storing(lambda page: page == 1 and submit(friend, video))
    run_one_slice()
    assert statuses(batch).count("SUCCESS") == 1 + CLAIMED_AT_ONCE
    assert run_one_slice().user == friend


def test_it_stops_at_the_reserve(api, owner, friend, settings, morning):
    settings.DAILY_QUOTA = 20
    Turn.objects.create(user=friend, submitted_at=morning)
    batch = expanded(
        api, owner, [FakeVideo(f"video{n:06}", 1, replies=lambda t: 0) for n in range(45)]
    )
    work_off()
    assert 16 <= api.count() == QuotaUse.objects.get().units <= 16 + 2 * PAGES_PER_SLOT
    assert set(statuses(batch)) == {"SUCCESS", "WAITING"}


def test_the_end_of_quota_costs_no_video_an_attempt_or_a_page(api, owner):
    videos = make_videos(12, threads=30)
    batch, api.quota = expanded(api, owner, videos), 7
    work_off()
    assert set(batch.tasks.values_list("failures", "lease_until")) == {(0, None)}
    api.quota = None
    queue.resume()
    work_off()
    assert (ids_of(batch), reloaded(batch).is_partial) == (all_ids(videos), False)
    again = QuotaUse.objects.get().units - sum(video.fewest_units() - 1 for video in videos) - 1
    assert again <= PAGES_PER_SLOT


@pytest.mark.parametrize("scope", [{"newest": 100}, {"order": "relevance"}], ids=str)
def test_where_replies_cannot_be_kept_the_end_of_quota_wastes_one_videos(api, owner, scope):
    videos = [FakeVideo(f"video{n:06}", 20, replies=lambda t: 7) for n in range(6)]
    batch = submit_links(owner, links_to(api, videos), Conditions(**scope))
    run_one_slice()
    api.latency, api.quota = 0.01, len(videos) + 3 * 20 + 10
    work_off()
    assert statuses(batch).count("SUCCESS") == 3


def test_one_videos_fault_is_its_own(api, owner, travel):
    videos = make_videos(8)
    closed, private = (
        FakeVideo("closedVideo", comments_off=True),
        FakeVideo("privateVid1", private=True),
    )
    api.inject(
        Fault.SERVER_ERROR, times=None, when=asks_for(videoId=videos[1].id, maxResults="100")
    )
    batch = expanded(api, owner, [private, closed, *videos])
    run_out_attempts(travel)
    reasons = [task.reason for task in batch.tasks_in_order()]
    assert reasons == ["video_not_found", "comments_disabled", "", "too_many_attempts", *[""] * 6]
    assert ids_of(batch) == all_ids([videos[0], *videos[2:]])


def test_a_large_video_and_one_that_has_failed_run_alone(api, owner):
    large = FakeVideo("largeVideo1", 2, replies=lambda _: turns.SMALL_VIDEO // 2)
    batch = expanded(api, owner, [large, *make_videos(4)])
    DownloadTask.objects.filter(video__youtube_id__in=["video000000", "video000002"]).update(
        failures=1
    )
    done = []
    for _ in range(4):
        run_one_slice()
        done.append(statuses(batch).count("SUCCESS"))
    assert done == [1, 2, 4, 5]


def test_stored_copies_end_together_while_quota_is_out(api, owner, friend):
    videos = make_videos(40)
    submit_batch(friend, links_to(api, videos))
    work_off()
    api.quota = 0
    submit(friend, add_video(api))
    work_off()
    batch = submit_batch(owner, links_to(api, videos))
    run_one_slice()
    assert set(statuses(batch)) == {"SUCCESS"}


def test_a_cancelled_video_stores_nothing_more_while_the_others_go_on(api, owner, before_storing):
    videos = make_videos(4)
    batch = expanded(api, owner, videos)
    first = batch.tasks_in_order()[0]
    before_storing(lambda page: page == 1 and queue.cancel(first))
    work_off()
    assert (statuses(batch), reloaded(first).snapshot.row_count) == (
        ["CANCEL", *["SUCCESS"] * 3],
        0,
    )


def test_a_video_that_is_cancelled_once_it_is_fetched_leaves_the_slot(api, owner, before_storing):
    batch, cancelled, leases = expanded(api, owner, make_videos(45, threads=50)), [], []

    def cancel_a_fetched_one(page):
        fetched = batch.tasks.filter(status="DOING", snapshot__finished_at__isnull=False)
        if cancelled:
            leases.append(reloaded(cancelled[0]).lease_until)
        elif task := fetched.first():
            queue.cancel(task)
            cancelled.append(task)

    before_storing(cancel_a_fetched_one)
    run_one_slice()
    assert leases[-1] is None
    assert sorted(statuses(batch)) == ["CANCEL", *["SUCCESS"] * 44]


def test_a_cancelled_video_asks_for_no_more_replies(api, owner, before_storing):
    busy = FakeVideo("busyVideo01", 1, replies=lambda t: 1900)
    batch = expanded(api, owner, [busy, FakeVideo("longVideo01", 1900, replies=lambda t: 0)])
    api.latency, first = 0.02, batch.tasks_in_order()[0]
    before_storing(lambda page: page == 1 and queue.cancel(first))
    run_one_slice()
    assert (statuses(batch), api.count("comments") < 10) == (["CANCEL", "SUCCESS"], True)


def queries_of(action):
    with CaptureQueriesContext(connection) as made:
        action()
    return len(made)


def test_fetched_videos_end_many_at_a_time(api, owner):
    batch = expanded(api, owner, make_videos(4 * CLAIMED_AT_ONCE))
    run_one_slice()
    assert set(statuses(batch)) == {"SUCCESS"}
    assert len(set(batch.tasks.values_list("finished_at"))) < batch.tasks.count() / 2


def test_submit_cancel_and_retry_take_no_query_for_each_video(api, owner):
    api.add(FakePlaylist(PLAYLIST.value, make_videos(400)))
    batch = submit_batch(owner, [PLAYLIST])
    assert queries_of(run_one_slice) < 300
    assert batch.tasks.filter(snapshot__video_checked=True).count() == 400
    assert queries_of(lambda: queue.cancel(batch)) < 20
    assert set(statuses(batch)) == {"CANCEL"}
    assert queries_of(lambda: queue.retry(batch)) < 30
    assert set(statuses(batch)) == {"WAITING"}
