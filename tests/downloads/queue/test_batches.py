import pytest

from downloads import progress
from downloads.demo.standin import FakePlaylist, Fault
from downloads.housekeeping.expiry import expire_tasks
from downloads.models.conditions import Conditions
from downloads.queue import actions
from downloads.queue.batches import submit_links, submit_stored_work
from downloads.reasons import Reason
from tests.downloads.queue.batches import PLAYLIST, all_ids, links_to, make_videos, submit_batch
from tests.helpers import (
    add_video,
    exported,
    ids_in,
    ids_of,
    reloaded,
    run_one_slice,
    submit,
    true_ids,
    work_off,
)


def test_several_videos_give_one_file_and_share_one_look_up(api, owner):
    videos = make_videos(3, threads=120)
    batch = submit_batch(owner, links_to(api, videos))
    run_one_slice()
    assert progress.of(reloaded(batch)).estimate.expected_rows == len(all_ids(videos))
    work_off()
    assert (ids_of(batch), reloaded(batch).is_partial) == (all_ids(videos), False)
    assert api.count() == sum(video.fewest_units() - 1 for video in videos) + 1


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


def test_a_retry_fetches_a_short_video_anew_and_no_other(api, owner):
    videos = make_videos(2, threads=10)
    api.inject(Fault.EMPTY_LIST, "commentThreads", times=3)
    batch = submit_batch(owner, links_to(api, videos))
    work_off()
    assert reloaded(batch).is_partial
    spent = api.count("commentThreads")
    actions.retry(batch)
    work_off()
    assert (ids_of(batch), api.count("commentThreads") - spent) == (all_ids(videos), 1)
