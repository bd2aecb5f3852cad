from datetime import UTC, datetime, timedelta

import pytest

from downloads import limits, progress
from downloads.conditions import Conditions
from downloads.housekeeping.expiry import expire_tasks
from downloads.models import DownloadTask, Status
from downloads.queue import actions
from downloads.queue.batches import submit_links, submit_stored_work
from downloads.reasons import Reason
from downloads.youtube.links import Kind, Link
from downloads.youtube.standin import FakeChannel, FakePlaylist, FakeVideo, Fault
from tests.helpers import (
    add_video,
    exported,
    ids_in,
    ids_of,
    reloaded,
    run_one_slice,
    sheets_of,
    submit,
    true_ids,
    work_off,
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


def test_several_videos_give_one_file_and_share_one_look_up(api, owner):
    videos = make_videos(3, threads=120)
    batch = submit_batch(owner, links_to(api, videos))
    run_one_slice()
    assert progress.of(reloaded(batch)).estimate.expected_rows == len(all_ids(videos))
    work_off()
    assert (ids_of(batch), reloaded(batch).is_partial) == (all_ids(videos), False)
    assert api.count() == sum(video.fewest_units() - 1 for video in videos) + 1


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
    assert (api.count(), DownloadTask.objects.count()) == (0, 0)
    work_off()
    assert ids_of(batch) == all_ids(videos)


def test_the_newest_videos_of_a_channel_need_only_its_first_page(api, owner):
    videos = make_videos(120)
    api.add(FakeChannel(CHANNEL_ID, videos))
    batch = submit_batch(owner, [Link(Kind.CHANNEL, CHANNEL_ID)], newest_videos=3)
    work_off()
    assert (video_ids(batch), api.count("playlistItems")) == ([v.id for v in videos[:3]], 1)


def test_the_newest_videos_of_a_playlist_may_stand_at_its_end(api, owner):
    videos = make_videos(60)
    api.add(FakePlaylist(PLAYLIST.value, videos[::-1]))
    batch = submit_batch(owner, [PLAYLIST], newest_videos=2)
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
    actions.retry(batch)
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
    assert not DownloadTask.objects.exists()


def test_cancel_all_then_retry_pays_for_no_finished_video_twice(api, owner):
    videos = make_videos(3)
    batch = submit_batch(owner, links_to(api, videos))
    run_one_slice(), run_one_slice()
    actions.cancel(batch)
    assert [task.status for task in batch.tasks_in_order()] == ["SUCCESS", "CANCEL", "CANCEL"]
    rival = submit(owner, videos[2])
    actions.retry(batch)
    work_off()
    assert (ids_of(batch), batch.tasks_in_order().last()) == (all_ids(videos), rival)
    assert api.count("commentThreads") == 3


def test_retrying_the_failed_writes_the_combined_file_again(api, owner):
    videos = make_videos(2)
    api.inject(Fault.UNKNOWN_REASON, "commentThreads", after=1, times=None)
    batch = submit_batch(owner, links_to(api, videos))
    work_off()
    old_file = reloaded(batch).file
    assert ids_of(batch) == true_ids(videos[0])
    api.clear_faults()
    actions.retry(batch)
    work_off()
    assert (ids_of(batch), reloaded(batch).is_partial) == (all_ids(videos), False)
    assert not old_file.storage.exists(old_file.name)


def test_the_same_links_rejoin_their_unfinished_batch(api, owner, friend):
    links = links_to(api, make_videos(2))
    batch = submit_batch(owner, links)
    assert submit_batch(owner, links[::-1], format="csv") == batch
    assert reloaded(batch).conditions.format == "csv"
    assert submit_batch(friend, links) != batch


def test_a_batch_of_stored_videos_is_written_while_quota_is_out(api, owner):
    videos = make_videos(2)
    links = links_to(api, videos)
    for video in videos:
        exported(owner, video)
    api.quota = 0
    exported(owner, add_video(api))
    batch = submit_batch(owner, links)
    work_off()
    assert ids_of(batch) == all_ids(videos)


def test_what_there_is_so_far_is_partial(api, owner):
    videos = make_videos(3)
    batch = submit_batch(owner, links_to(api, videos))
    run_one_slice(), run_one_slice()
    so_far = submit_stored_work(owner, batch, batch.conditions)
    assert run_one_slice() == so_far
    assert (ids_of(so_far), reloaded(so_far).reason) == (true_ids(videos[0]), Reason.UNFINISHED)


def test_a_task_that_was_cut_down_since_does_not_pass_for_the_whole_video(api, owner):
    videos = make_videos(2, threads=20)
    batch = submit_batch(owner, links_to(api, videos))
    submit(owner, videos[1], newest=3)
    work_off()
    assert reloaded(batch).reason == Reason.VIDEOS_MISSING
    actions.retry(batch)
    work_off()
    assert (ids_of(batch), reloaded(batch).is_partial) == (all_ids(videos), False)


@pytest.mark.parametrize("own_limit", [{}, {"newest": 3}, {"order": "relevance"}], ids=str)
def test_a_batch_widens_a_queued_task_but_never_cuts_it_down(api, owner, own_limit):
    videos = make_videos(2, threads=20)
    links = links_to(api, videos)
    alone = submit(owner, videos[0], **own_limit)
    batch = submit_links(owner, links, Conditions(format="csv", newest=5, replies=False))
    work_off()
    threads = 5 if "newest" in own_limit else 20
    assert ids_of(alone) == ids_in(list(videos[0].truth())[:threads])
    assert (reloaded(batch).row_count, reloaded(batch).is_partial) == (10, False)


def test_cancel_all_spares_tasks_that_are_wanted_elsewhere(api, owner):
    videos = make_videos(4)
    alone, shared, other, own = links_to(api, videos)
    submit(owner, videos[0])
    batch = submit_batch(owner, [alone, shared, own])
    submit_batch(owner, [shared, other])
    actions.cancel(batch)
    assert [task.status for task in batch.tasks_in_order()] == ["WAITING", "WAITING", "CANCEL"]


def test_a_video_retried_by_itself_gets_into_the_combined_file(api, owner):
    videos = make_videos(2)
    batch = submit_batch(owner, links_to(api, videos))
    actions.cancel(first := batch.tasks_in_order().first())
    work_off()
    actions.retry(first)
    work_off()
    assert actions.has_failures(reloaded(batch))
    spent = api.count()
    actions.retry(batch)
    work_off()
    assert (ids_of(batch), api.count()) == (all_ids(videos), spent)


def test_a_retry_reads_a_failed_list_again_and_adds_only_what_is_new(api, owner):
    videos = make_videos(2)
    batch = submit_batch(owner, [*links_to(api, videos[:1]), PLAYLIST])
    work_off()
    api.add(FakePlaylist(PLAYLIST.value, videos))
    actions.retry(batch)
    work_off()
    assert (ids_of(batch), reloaded(batch).is_partial) == (all_ids(videos), False)


def test_an_expired_file_in_another_format_is_fetched_again(api, owner, travel):
    videos = make_videos(2)
    batch = submit_batch(owner, links_to(api, videos), format="csv")
    work_off()
    another = submit_stored_work(owner, batch, Conditions(format="jsonl"))
    work_off()
    travel(days=31)
    expire_tasks()
    actions.retry(another)
    work_off()
    assert ids_of(another) == all_ids(videos)
