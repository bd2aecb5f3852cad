"""What a quick refresh costs and gives, and how long its data lives."""

from datetime import timedelta

import pytest

from downloads import queue
from downloads.demo.standin import ChangingVideo, FakePlaylist
from downloads.housekeeping.expiry import expire_tasks
from downloads.models import Comment, Snapshot, Status
from downloads.refusals import Refused
from tests.downloads.queue.batches import PLAYLIST, all_ids, submit_batch
from tests.downloads.refreshing.steps import (
    ask_again,
    changes_in,
    file_of,
    refreshed,
    reply_id,
    spending,
    thread_id,
)
from tests.helpers import (
    about_of,
    asks_for,
    exported,
    ids_of,
    reloaded,
    rows_of,
    run_one_slice,
    submit,
    true_ids,
    work_off,
)
from tests.standin import Fault

LOOK_UP = 1  # Of a video, or of the comments that seem to be removed.
LOOK_UP_AND_PAGES = LOOK_UP + 3
LONG_THREADS, CARRIED_EACH = 25, 3


def test_five_thousand_threads_with_a_few_changes_cost_about_their_pages(api, owner):
    api.add(video := ChangingVideo("testVideo01", 5000))
    first = exported(owner, video)
    old_rows = rows_of(first)
    long = [each.comment.id for each in video.truth() if each.reply_count in range(6, 100)]
    video.post(), video.reply(long[0]), video.reply(long[-1])
    cost = queue.likely_cost(first, list(first.excerpts.all()), first.finished_at)

    with spending(api) as spent:
        second = refreshed(owner, video, quick=True)

    assert ids_of(second) == true_ids(video)
    assert (cost.quick, spent.units) == (51, 1 + 51 + 2)
    assert spent.units + second.snapshot.units_saved == video.fewest_units() > 3 * spent.units
    assert second.snapshot.previous == first.snapshot
    assert rows_of(first) == old_rows


@pytest.mark.parametrize(
    ("change", "requests"),
    [
        (lambda video: None, 0),
        (lambda video: video.reply(thread_id(video, 10)), 1),
        (lambda video: video.remove(reply_id(video, 10, 7)), 1 + LOOK_UP),
        (lambda video: video.edit(reply_id(video, 10, 0), "changed"), 1),
        (
            lambda video: (video.remove(reply_id(video, 10, 0)), video.reply(thread_id(video, 10))),
            1 + LOOK_UP,
        ),
        (lambda video: video.like(reply_id(video, 10, 0), 999), 0),
        (lambda video: video.edit(thread_id(video, 10), "changed"), 0),
        (lambda video: video.reply(thread_id(video, 11)), 0),
    ],
)
def test_replies_are_asked_for_only_where_the_count_or_inline_replies_changed(
    api, owner, video, change, requests
):
    exported(owner, video)
    change(video)
    with spending(api) as spent:
        task = refreshed(owner, video, quick=True)
    assert spent.units == LOOK_UP_AND_PAGES + requests
    assert rows_of(task) == rows_of(exported(owner, video, refresh=True))


def test_threads_that_an_older_version_stored_are_carried_too(api, owner, video):
    exported(owner, video)
    Comment.objects.update(inline_key=None)
    video.edit(reply_id(video, 10, 0), "changed")
    with spending(api) as spent:
        refreshed(owner, video, quick=True)
    assert spent.units == LOOK_UP_AND_PAGES + 1


def test_hidden_replies_are_not_asked_for_every_time(api, owner):
    api.add(video := ChangingVideo("testVideo01", 10, replies=lambda _: 2, withheld_replies=1))
    exported(owner, video)
    with spending(api) as spent:
        assert ids_of(refreshed(owner, video, quick=True)) == true_ids(video)
    assert spent.units == 2


def test_replies_that_the_earlier_copy_lacked_are_read(api, owner, video):
    api.inject(Fault.MEMBERS_ONLY, "comments", when=asks_for(parentId=thread_id(video, 10)))
    assert exported(owner, video).is_partial
    with spending(api) as spent:
        task = refreshed(owner, video, quick=True)
    assert (ids_of(task), task.is_partial, spent.units) == (
        true_ids(video),
        False,
        video.fewest_units(),
    )


def test_carried_replies_keep_their_date_through_many_refreshes(owner, video, travel):
    read_at = exported(owner, video).snapshot.started_at.replace(microsecond=0)
    for _ in range(3):
        travel(days=4)
        task = refreshed(owner, video, quick=True, format="xlsx")
    about = about_of(task)
    assert about["Replies carried over"] == LONG_THREADS * CARRIED_EACH
    assert abs(about["Oldest of them read at"] - read_at.replace(tzinfo=None)) < timedelta(
        seconds=1
    )
    assert set(task.snapshot.comments.values_list("read_at", flat=True)) == {None, read_at}
    assert task.expires_at == read_at + timedelta(days=30)


def test_past_half_their_life_they_are_read_again(api, owner, video, travel):
    exported(owner, video)
    travel(days=10)
    refreshed(owner, video, quick=True)
    travel(days=6)
    with spending(api) as spent:
        task = refreshed(owner, video, quick=True)
    assert (spent.units, task.snapshot.carried_count) == (video.fewest_units(), 0)
    assert task.expires_at == task.snapshot.started_at + timedelta(days=30)


def test_a_refresh_that_waited_past_that_carries_nothing(owner, video, travel):
    exported(owner, video)
    task = ask_again(owner, video, quick=True)
    travel(days=16)
    work_off()
    assert reloaded(task).snapshot.carried_count == 0


@pytest.mark.parametrize("as_batch", [False, True])
def test_no_reply_outlives_thirty_days_by_being_copied(api, owner, video, travel, as_batch):
    api.add(FakePlaylist(PLAYLIST.value, [video]))
    first = submit_batch(owner, [PLAYLIST]) if as_batch else submit(owner, video)
    work_off()
    travel(days=10)
    second = queue.refresh(reloaded(first), quick=True).download
    work_off()
    made = file_of(reloaded(second))
    assert abs(made.expires_at - reloaded(first).expires_at) < timedelta(seconds=1)
    travel(days=20)
    expire_tasks()
    assert {reloaded(each).status for each in (first, second, made)} == {Status.EXPIRED}
    assert not Comment.objects.exists()


def test_any_other_refresh_reads_everything_and_joins_no_quick_one(api, owner, video):
    exported(owner, video)
    quick = ask_again(owner, video, quick=True)
    task = ask_again(owner, video)
    queue.cancel(quick)
    with spending(api) as spent:
        work_off()
    assert (spent.units, reloaded(task).snapshot.carried_count) == (video.fewest_units(), 0)


def test_no_plain_request_is_served_carried_replies(owner, friend, video, travel):
    exported(owner, video)
    travel(days=1)
    refresh = ask_again(owner, video, quick=True)
    meanwhile = submit(friend, video)
    work_off()
    assert reloaded(refresh).snapshot.carried_count
    assert reloaded(meanwhile).snapshot.carried_count == 0
    travel(days=1)
    refreshed(owner, video, quick=True)
    assert exported(friend, video).snapshot.carried_count == 0


def test_without_a_copy_of_ones_own_it_is_a_plain_fetch_and_says_so(api, owner, friend, video):
    exported(friend, video)
    with spending(api) as spent:
        task = refreshed(owner, video, quick=True, format="xlsx")
    assert spent.units == video.fewest_units()
    assert "plain fetch" in about_of(task)["Compared with the copy from"]
    assert exported(friend, video).snapshot == task.snapshot, "so others can use it"


def test_it_goes_on_after_the_end_of_quota(api, owner, video, travel):
    exported(owner, video)
    new = [video.post().id, video.reply(thread_id(video, 240)).id]
    video.remove(gone := thread_id(video, 5))
    api.quota = 3
    task = refreshed(owner, video, quick=True, changes=True)
    assert task.status == Status.WAITING
    assert changes_in(file_of(task, changes="any")) == {new[0]: "new"}

    api.quota = 100
    travel(days=1)
    work_off()
    assert changes_in(task) == dict.fromkeys(new, "new") | {gone: "removed"}
    assert 100 - api.quota == 3, "the last page, one thread's replies and the removed one"


def test_the_earlier_copy_is_kept_for_it_but_not_past_its_date(api, owner, video, travel, settings):
    settings.QUEUE_SLICE_SECONDS = 0
    first = exported(owner, video)
    travel(days=29)
    task = ask_again(owner, video, quick=True)
    queue.delete(first)
    expire_tasks()
    assert run_one_slice().snapshot.previous.comments.exists()
    travel(days=1)
    expire_tasks()
    assert Snapshot.objects.get() == task.snapshot
    work_off()
    assert ids_of(task) == true_ids(video)
    assert not reloaded(task).snapshot.tells_removals


def test_nothing_is_carried_from_a_copy_that_is_being_erased(owner, video):
    first = exported(owner, video)
    task = ask_again(owner, video, quick=True)
    Snapshot.objects.filter(pk=first.snapshot_id).update(discarded=True)
    Comment.objects.filter(comment_id=reply_id(video, 10, 7)).delete()
    work_off()
    assert ids_of(task) == true_ids(video)


def test_a_batch_reads_its_list_again_and_refreshes_each_video(api, owner, video):
    videos = [video]
    api.add(FakePlaylist(PLAYLIST.value, videos))
    first = submit_batch(owner, [PLAYLIST], label="Mine")
    work_off()
    before = ids_of(first)
    videos.append(added := ChangingVideo("testVideo02", 3))
    api.add(added)
    new = video.post()

    with spending(api) as spent:
        second = queue.refresh(reloaded(first), quick=True).download
        work_off()

    assert (ids_of(second), ids_of(first), second.name) == (all_ids(videos), before, "Mine")
    assert spent.units == 2 + 3 + added.fewest_units() - 1
    assert changes_in(file_of(reloaded(second), changes="any")) == dict.fromkeys(
        [new.id, *true_ids(added)], "new"
    )


def test_asked_twice_it_is_one_request_and_one_fetch(api, owner, video):
    first = exported(owner, video)
    task = queue.refresh(first, quick=True).download
    assert queue.refresh(first, quick=True) == (task, True)
    assert ask_again(owner, video, quick=True, changes=True).snapshot == task.snapshot
    assert submit(owner, video) != task
    with pytest.raises(Refused) as refusal:
        queue.refresh(task)
    assert refusal.value.code == "still_fetching"
