"""Which requests share one fetch."""

import pytest

from downloads import queue
from downloads.queue import claim
from downloads.slices.run import run_slice
from tests.helpers import exported, ids_of, reloaded, run_one_slice, submit, true_ids, work_off


def finish(task):
    while reloaded(task).is_unfinished:
        run_slice(claim(only=task))


def test_two_people_at_once_share_one_fetch(api, owner, friend, video, settings):
    settings.QUEUE_CONCURRENCY = 3
    tasks = submit(owner, video), submit(friend, video)
    first = claim()
    assert claim() is None, "a snapshot has one fetcher"
    run_slice(first)
    work_off()
    assert [ids_of(task) for task in tasks] == [true_ids(video)] * 2
    assert api.count() == video.fewest_units()


def test_one_persons_cancel_does_not_harm_the_other(api, owner, friend, video):
    cancelled, kept = submit(owner, video), submit(friend, video)
    run_one_slice()
    queue.cancel(cancelled)
    work_off()
    assert ids_of(kept) == true_ids(video)
    assert api.count() == video.fewest_units()


@pytest.mark.parametrize(
    ("minutes", "fresh", "fetches"), [(59, False, 1), (61, False, 2), (1, True, 2)]
)
def test_a_recent_copy_is_reused(api, owner, friend, video, travel, minutes, fresh, fetches):
    exported(owner, video)
    travel(minutes=minutes)
    assert ids_of(exported(friend, video, refresh=fresh)) == true_ids(video)
    assert api.count() == fetches * video.fewest_units()


def test_an_old_fetch_is_joined_only_while_someone_still_wants_it(
    owner, friend, outsider, video, travel
):
    first = submit(owner, video)
    run_one_slice()
    travel(days=1)
    second = submit(friend, video)
    assert second.snapshot == first.snapshot
    queue.cancel(first), queue.cancel(second)
    assert submit(outsider, video).snapshot != first.snapshot


def test_a_fetch_that_has_not_moved_for_days_is_continued_only_by_its_own_task(
    owner, friend, video, travel
):
    first = submit(owner, video)
    run_one_slice()
    travel(days=3)
    assert submit(friend, video).snapshot != first.snapshot == submit(owner, video).snapshot


def test_a_snapshot_holds_the_comments_up_to_when_it_really_began(owner, video, travel):
    task = submit(owner, video)
    travel(hours=5)
    work_off()
    assert (reloaded(task).snapshot.started_at - task.queued_at).total_seconds() >= 5 * 3600


def test_a_fresh_task_does_not_settle_for_a_fetch_that_began_before_it(owner, friend, video):
    earlier = submit(friend, video)
    run_one_slice()
    fresh = submit(owner, video, refresh=True, newest=7)
    finish(earlier)
    work_off()
    assert reloaded(fresh).snapshot != earlier.snapshot


def test_it_shares_one_fetch_with_a_task_that_had_not_begun(api, owner, friend, video):
    tasks = [submit(friend, video), submit(owner, video, refresh=True)]
    work_off()
    assert [ids_of(each) for each in tasks] == [true_ids(video)] * 2
    assert api.count() == video.fewest_units()


def test_a_retry_does_not_pay_for_what_was_fetched_since(api, owner, friend, video, travel):
    cancelled = submit(owner, video)
    run_one_slice()
    queue.cancel(cancelled)
    travel(hours=2)
    exported(friend, video)
    spent = api.count()
    queue.retry(cancelled)
    work_off()
    assert (ids_of(cancelled), api.count()) == (true_ids(video), spent)


@pytest.mark.parametrize(("limit", "is_free"), [({"replies": False}, True), ({"newest": 7}, False)])
def test_a_long_whole_fetch_serves_what_waited_for_it_unless_that_wants_the_newest(
    api, owner, video, travel, limit, is_free
):
    whole = submit(owner, video)
    run_one_slice()
    travel(days=1)
    narrow = submit(owner, video, **limit)
    work_off()
    assert (reloaded(narrow).snapshot == whole.snapshot) == is_free
    assert (api.count() == video.fewest_units()) == is_free
