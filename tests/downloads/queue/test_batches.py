import pytest

from downloads import queue
from downloads.demo.standin import FakePlaylist
from downloads.housekeeping.expiry import expire_tasks
from downloads.models import Comment, DownloadTask
from downloads.models.conditions import Conditions
from downloads.queue import progress, submit_file
from downloads.reasons import Reason
from downloads.refusals import Refused
from tests.downloads.queue.batches import PLAYLIST, all_ids, links_to, make_videos, submit_batch
from tests.helpers import (
    add_video,
    asks_for,
    exported,
    ids_in,
    ids_of,
    reloaded,
    run_one_slice,
    submit,
    submit_links,
    true_ids,
    work_off,
)
from tests.standin import Fault


def test_several_videos_give_one_file_and_share_one_look_up(api, owner):
    videos = make_videos(3, threads=120)
    batch = submit_batch(owner, links_to(api, videos))
    run_one_slice()
    assert progress.progress_of(reloaded(batch)).estimate.expected_rows == len(all_ids(videos))
    work_off()
    assert (ids_of(batch), reloaded(batch).is_partial) == (all_ids(videos), False)
    assert api.count() == sum(video.fewest_units() - 1 for video in videos) + 1


@pytest.mark.usefixtures("one_video_a_slice")
def test_cancel_all_then_retry_pays_for_no_finished_video_twice(api, owner):
    videos = make_videos(3)
    batch = submit_batch(owner, links_to(api, videos))
    run_one_slice(), run_one_slice()
    queue.cancel(batch)
    assert [task.status for task in batch.tasks_in_order()] == ["SUCCESS", "CANCEL", "CANCEL"]
    rival = submit(owner, videos[2])
    queue.retry(batch)
    work_off()
    assert (ids_of(batch), ids_of(rival)) == (all_ids(videos), true_ids(videos[2]))
    assert api.count("commentThreads") == 3


def test_retrying_the_failed_writes_the_combined_file_again(api, owner):
    videos = make_videos(2)
    api.inject(Fault.UNKNOWN_REASON, times=None, when=asks_for(videoId=videos[1].id))
    batch = submit_batch(owner, links_to(api, videos))
    work_off()
    old_file = reloaded(batch).file
    assert ids_of(batch) == true_ids(videos[0])
    api.clear_faults()
    queue.retry(batch)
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


@pytest.mark.usefixtures("one_video_a_slice")
def test_what_there_is_so_far_is_partial(api, owner):
    videos = make_videos(3)
    batch = submit_batch(owner, links_to(api, videos))
    run_one_slice(), run_one_slice()
    so_far = submit_file(owner, batch, batch.conditions)
    assert run_one_slice() == so_far
    assert (ids_of(so_far), reloaded(so_far).reason) == (true_ids(videos[0]), Reason.UNFINISHED)


@pytest.mark.slow
@pytest.mark.parametrize("batch_is_first", [True, False])
@pytest.mark.parametrize("own_limit", [{}, {"newest": 3}, {"order": "relevance"}], ids=str)
def test_a_batch_and_a_single_download_each_get_what_they_asked_for(
    api, owner, own_limit, batch_is_first
):
    videos = make_videos(2, threads=20)
    links, conditions = links_to(api, videos), Conditions(format="csv", newest=5, replies=False)
    if batch_is_first:
        batch = submit_links(owner, links, conditions)
    alone = submit(owner, videos[0], **own_limit)
    if not batch_is_first:
        batch = submit_links(owner, links, conditions)
    work_off()
    threads = list(videos[0].truth())[: own_limit.get("newest")]
    assert sorted(ids_of(alone)) == sorted(ids_in(threads))
    assert (reloaded(batch).row_count, reloaded(batch).is_partial) == (10, False)


def test_a_ranked_batch_holds_no_video_fetched_by_time(api, owner):
    videos = make_videos(2, threads=20)
    links = links_to(api, videos)
    submit(owner, videos[0])
    batch = submit_links(owner, links, Conditions(format="jsonl", order="relevance"))
    work_off()
    ranked = [ids_of(exported(owner, video, order="relevance", refresh=True)) for video in videos]
    assert ids_of(batch) == ranked[0] + ranked[1] != all_ids(videos)


def test_overlapping_requests_pay_for_a_video_once(api, owner):
    videos = make_videos(3)
    first, common, last = links_to(api, videos)
    alone = submit(owner, videos[1])
    batches = submit_batch(owner, [first, common]), submit_batch(owner, [common, last])
    narrow = submit_links(owner, [first, last], Conditions(format="jsonl", replies=False))
    work_off()
    assert [ids_of(each) for each in (alone, *batches)] == [
        all_ids(some) for some in (videos[1:2], videos[:2], videos[1:])
    ]
    assert (reloaded(narrow).row_count, api.count("commentThreads")) == (4, 3)


def test_cancel_all_ends_its_own_tasks_and_no_others(api, owner):
    videos = make_videos(3)
    first, common, last = links_to(api, videos)
    earlier = submit(owner, videos[0])
    batches = submit_batch(owner, [first, common]), submit_batch(owner, [common, last])
    later = submit(owner, videos[2])
    for batch in batches:
        queue.cancel(batch)
    assert set(DownloadTask.objects.filter(status="WAITING")) == {earlier, later}
    work_off()
    assert api.count("commentThreads") == 2


def test_an_expired_batch_fetches_no_more(api, owner):
    queue.expire(submit_batch(owner, links_to(api, make_videos(2))))
    work_off()
    assert api.count() == 0


@pytest.mark.parametrize(
    ("fault", "times"),
    [(Fault.UNKNOWN_REASON, None), (Fault.EMPTY_LIST, None)],
    ids=["failed", "partial"],
)
def test_a_video_retried_from_its_page_brings_its_batch_up_to_date(
    api, owner, signed_in, fault, times
):
    videos = make_videos(2, threads=10)
    api.inject(fault, times=times, when=asks_for(videoId=videos[1].id))
    batch = submit_batch(owner, links_to(api, videos))
    work_off()
    api.clear_faults()
    client, address = signed_in(owner), batch.tasks_in_order().last().get_absolute_url()
    assert reloaded(batch).is_partial
    assert f'action="{address}retry/"' in client.get(address).text
    page = client.post(f"{address}retry/", follow=True)
    assert page.context["download"] == batch.tasks_in_order().last()
    assert f'id="batch" href="{batch.get_absolute_url()}"' in page.text
    assert reloaded(batch).status == "WAITING"
    work_off()
    assert (ids_of(batch), reloaded(batch).is_partial) == (all_ids(videos), False)
    assert not queue.may_retry(reloaded(batch))


def test_one_retried_video_does_not_restart_a_batch_that_was_stopped_halfway_through_its_list(
    api, owner, settings
):
    settings.QUEUE_SLICE_SECONDS = 0
    batch = submit_batch(owner, links_to(api, make_videos(210)))
    run_one_slice(), run_one_slice()
    queue.cancel(batch)
    queue.retry(batch.tasks.first())
    work_off()
    assert (reloaded(batch).status, api.count("commentThreads")) == ("CANCEL", 1)


@pytest.mark.usefixtures("one_video_a_slice")
def test_another_file_of_a_batch_outlasts_changes_to_the_batch(api, owner, signed_in):
    videos = make_videos(3)
    batch = submit_batch(owner, links_to(api, videos))
    run_one_slice(), run_one_slice()
    so_far = submit_file(owner, batch, batch.conditions)
    work_off()
    page = signed_in(owner).get(so_far.get_absolute_url()).text
    assert f'id="source" href="{batch.get_absolute_url()}"' in page
    assert page.count("The file was made before") == 4, "its head, its history, and two videos"
    for work in (*batch.tasks.all(), batch):
        queue.expire(work)
    expire_tasks()
    again = submit_file(owner, so_far, so_far.conditions)
    work_off()
    assert (ids_of(again), reloaded(again).is_partial) == (true_ids(videos[0]), True)
    queue.expire(so_far), queue.expire(again)
    expire_tasks()
    assert not Comment.objects.exists()


def test_a_waiting_file_keeps_no_comments_past_their_date(api, owner, travel):
    batch = submit_batch(owner, links_to(api, make_videos(2)))
    work_off()
    travel(days=20)
    queue.cancel(submit_file(owner, batch, batch.conditions))
    travel(days=10)
    expire_tasks()
    assert not Comment.objects.exists()


def test_a_retry_reads_a_failed_list_again_and_adds_only_what_is_new(api, owner):
    videos = make_videos(2)
    batch = submit_batch(owner, [*links_to(api, videos[:1]), PLAYLIST])
    work_off()
    api.add(FakePlaylist(PLAYLIST.value, videos))
    queue.retry(batch)
    work_off()
    assert (ids_of(batch), reloaded(batch).is_partial) == (all_ids(videos), False)


def test_an_expired_file_in_another_format_is_fetched_again(api, owner, travel):
    videos = make_videos(2)
    batch = submit_batch(owner, links_to(api, videos), format="csv")
    work_off()
    another = submit_file(owner, batch, Conditions(format="jsonl"))
    work_off()
    travel(days=31)
    expire_tasks()
    queue.retry(another)
    work_off()
    assert ids_of(another) == all_ids(videos)


def test_a_retry_fetches_a_short_video_anew_and_no_other(api, owner):
    videos = make_videos(2, threads=10)
    api.inject(Fault.EMPTY_LIST, times=2 * 3, when=asks_for(videoId=videos[0].id))
    batch = submit_batch(owner, links_to(api, videos))
    work_off()
    assert reloaded(batch).is_partial
    spent = api.count("commentThreads")
    queue.retry(batch)
    work_off()
    assert (ids_of(batch), api.count("commentThreads") - spent) == (all_ids(videos), 1)


@pytest.fixture
def with_a_partial_video(api, owner):
    api.inject(Fault.EMPTY_LIST, "commentThreads", times=2 * 3, when=lambda request: request.token)
    batch = submit_batch(owner, links_to(api, [*make_videos(1, threads=250), make_videos(2)[1]]))
    work_off()
    assert reloaded(batch).reason
    return reloaded(batch)


def test_retries_that_get_less_take_no_rows_from_the_batch(api, with_a_partial_video):
    batch, written = with_a_partial_video, ids_of(with_a_partial_video)
    for _ in range(2):
        api.inject(Fault.EMPTY_LIST, "commentThreads", times=2 * 3)
        queue.retry(batch)
        work_off()
        assert (ids_of(batch), reloaded(batch).is_partial) == (written, True)


def test_a_partial_video_keeps_its_page_and_its_file_through_a_retry(with_a_partial_video):
    partial = with_a_partial_video.tasks.exclude(reason="").get()
    before = ids_of(partial)
    queue.retry(partial)
    with pytest.raises(Refused, match="unfinished"):
        queue.retry(partial)
    assert (partial.has_file, partial.is_partial, ids_of(partial)) == (True, True, before)
    work_off()
    assert (reloaded(partial).is_partial, len(ids_of(partial)) > len(before)) == (False, True)


def test_a_refetched_file_is_rejoined_only_for_its_own_scope(api, owner):
    links, ranked = links_to(api, make_videos(2)), Conditions(format="jsonl", order="relevance")
    batch = submit_links(owner, links, ranked)
    work_off()
    by_time = submit_file(owner, batch, Conditions(format="jsonl"))
    queue.expire(by_time)
    queue.retry(by_time)
    assert submit_links(owner, links, ranked) != by_time == submit_batch(owner, links)
