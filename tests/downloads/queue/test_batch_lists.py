"""How a batch reads its playlists and channels."""

from dataclasses import replace

import pytest

from downloads import limits, queue
from downloads.demo.standin import FakeChannel, FakePlaylist, FakeVideo
from downloads.links import Kind, Link
from downloads.models import Status
from downloads.models.video_scope import VideoScope
from downloads.reasons import Reason
from tests.downloads.queue.batches import (
    CHANNEL_ID,
    PLAYLIST,
    all_ids,
    links_to,
    make_videos,
    submit_batch,
    video_ids,
)
from tests.helpers import (
    about_of,
    asks_for,
    ids_of,
    reloaded,
    run_one_slice,
    run_out_attempts,
    sheets_of,
    true_ids,
    video_tasks,
    work_off,
)
from tests.standin import Fault

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    "link",
    [
        PLAYLIST,
        Link(Kind.CHANNEL, CHANNEL_ID),
        Link(Kind.HANDLE, "例子"),
        Link(Kind.USERNAME, "old"),
    ],
    ids=lambda link: link.kind.value,
)
def test_a_worker_expands_lists_and_duplicates_count_once(api, owner, settings, link):
    settings.QUEUE_SLICE_SECONDS = 0
    videos = make_videos(55, threads=1)
    api.add(FakePlaylist(PLAYLIST.value, videos))
    api.add(FakeChannel(CHANNEL_ID, videos, handle="例子", username="old"))
    batch = submit_batch(owner, [Link(Kind.VIDEO, videos[0].id), link])
    assert (api.count(), video_tasks().count()) == (0, 0)
    work_off()
    assert ids_of(batch) == all_ids(videos)


def test_the_newest_videos_of_a_channel_need_only_its_first_page(api, owner):
    videos = make_videos(120)
    api.add(FakeChannel(CHANNEL_ID, videos))
    batch = submit_batch(
        owner, [Link(Kind.CHANNEL, CHANNEL_ID)], video_scope=VideoScope(newest_videos=3)
    )
    work_off()
    assert (video_ids(batch), api.count("playlistItems")) == ([v.id for v in videos[:3]], 1)


def test_the_newest_videos_of_a_playlist_may_stand_at_its_end(api, owner):
    videos = make_videos(60)
    api.add(FakePlaylist(PLAYLIST.value, videos[::-1]))
    batch = submit_batch(owner, [PLAYLIST], video_scope=VideoScope(newest_videos=2))
    work_off()
    assert video_ids(batch) == [videos[0].id, videos[1].id]


def test_a_bad_video_or_list_never_stops_the_others_and_about_lists_them_all(api, owner):
    [good] = make_videos(1)
    bad = [FakeVideo("closedVideo", comments_off=True), FakeVideo("secretVideo", private=True)]
    batch = submit_batch(owner, [*links_to(api, [*bad, good]), PLAYLIST], format="xlsx")
    work_off()
    batch = reloaded(batch)
    sheets = sheets_of(batch.file.read())
    about = {row[0]: row[1:] for row in sheets["About"]}
    assert (batch.reason, about["Status"][0]) == (Reason.VIDEOS_MISSING, "partial")
    assert [row[0] for row in sheets["Comments"][1:]] == true_ids(good)
    assert about["closedVideo"][2:4] == ["missing", Reason.COMMENTS_DISABLED.label]
    assert about["secretVideo"][2:4] == ["missing", Reason.VIDEO_NOT_FOUND.label]
    assert about[good.id][2] == "complete"
    assert about[good.id][-2:] == [good.comment_count] * 2
    assert PLAYLIST.value in about["List not read"][0]


def test_a_batch_without_any_readable_video_fails_and_can_be_tried_again(api, owner):
    batch = submit_batch(owner, [PLAYLIST])
    work_off()
    assert (reloaded(batch).status, reloaded(batch).reason) == (Status.FAILED, Reason.NO_VIDEOS)
    videos = make_videos(2)
    api.add(FakePlaylist(PLAYLIST.value, videos))
    queue.retry(batch)
    work_off()
    assert (ids_of(batch), reloaded(batch).is_partial) == (all_ids(videos), False)


@pytest.mark.parametrize(
    ("fault", "times", "videos", "is_partial"),
    [
        (Fault.INVALID_TOKEN, 1, 105, False),
        (Fault.EMPTY_PAGE, 1, 105, False),
        (Fault.INVALID_TOKEN, None, 50, True),
        (Fault.EMPTY_PAGE, None, 50, True),
        (Fault.SELF_TOKEN, None, 100, True),
        (Fault.EMPTY_LIST, 3, 105, False),
        (Fault.LOST_PAGE, 3, 105, False),
        (Fault.THINNED_PAGE, 1, 105, False),
        (Fault.EMPTY_LIST, None, 0, True),
        (Fault.CUT_PAGE, None, 25, True),
    ],
)
def test_a_list_is_whole_or_marked(api, owner, fault, times, videos, is_partial):
    api.add(FakePlaylist(PLAYLIST.value, make_videos(105)))
    api.inject(fault, "playlistItems", times=times)
    submit_batch(owner, [PLAYLIST])
    batch = run_one_slice()
    assert (batch.tasks.count(), bool(batch.unread_lists)) == (videos, is_partial)


@pytest.mark.parametrize("limit", ["VIDEOS_PER_BATCH", "UNFINISHED_TASKS_PER_PERSON"])
def test_too_many_videos_are_refused_before_any_is_queued(api, owner, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 4)
    api.add(FakePlaylist(PLAYLIST.value, make_videos(5)))
    submit_batch(owner, [PLAYLIST])
    assert run_one_slice().reason == Reason.TOO_MANY_VIDEOS
    assert not video_tasks().exists()


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        (Fault.PLAYLIST_CLOSED, Reason.PLAYLIST_CLOSED),
        (Fault.CHANNEL_CLOSED, Reason.CHANNEL_CLOSED),
        (Fault.UNKNOWN_REASON, Reason.LIST_CUT),
        (Fault.SERVER_ERROR, Reason.LIST_CUT),
    ],
)
def test_a_refused_list_costs_only_itself(api, owner, travel, fault, reason):
    api.add(FakeChannel(CHANNEL_ID, videos := make_videos(2)))
    api.inject(fault, times=None, when=asks_for(playlistId=PLAYLIST.value))
    batch = submit_batch(owner, [PLAYLIST, Link(Kind.CHANNEL, CHANNEL_ID)])
    run_out_attempts(travel)
    assert ids_of(batch) == all_ids(videos)
    assert reloaded(batch).unread_lists == [[PLAYLIST.url, reason]]
    assert reloaded(batch).is_partial


@pytest.mark.parametrize("others", [0, 2])
@pytest.mark.parametrize("has_videos", [False, True])
def test_a_channel_without_uploads_is_whole_if_it_counts_none(api, owner, has_videos, others):
    api.add(FakeChannel(CHANNEL_ID, [FakeVideo("hiddenVideo")] * has_videos))
    api.inject(Fault.PLAYLIST_NOT_FOUND, "playlistItems", times=None)
    links = links_to(api, make_videos(others))
    batch = submit_batch(owner, [Link(Kind.CHANNEL, CHANNEL_ID), *links])
    work_off()
    assert (reloaded(batch).status == Status.SUCCESS) == (bool(others) or not has_videos)
    assert bool(reloaded(batch).reason) == has_videos


def test_a_live_stream_in_a_list_is_named_as_one(api, owner):
    stream, video = make_videos(2)
    api.add(FakePlaylist(PLAYLIST.value, [replace(stream, broadcast="live"), video]))
    batch = submit_batch(owner, [PLAYLIST])
    work_off()
    assert [task.reason for task in batch.tasks_in_order()] == [Reason.STREAM_NOT_OVER, ""]


def test_a_list_that_lacks_only_a_few_twice_is_complete_and_counts_them(api, owner):
    api.add(FakePlaylist(PLAYLIST.value, make_videos(4)))
    api.inject(Fault.CUT_PAGE, "playlistItems", times=None)
    batch = submit_batch(owner, [PLAYLIST], format="xlsx")
    work_off()
    about = about_of(batch)
    assert (about["Status"], about["Videos counted but not listed"]) == ("complete", 2)
    assert api.count("playlistItems") == 2
