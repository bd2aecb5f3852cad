"""How far a check reads a video that it has a copy of, and what it stores."""

from datetime import timedelta

import pytest

from downloads import clock, queue
from downloads.demo.standin import ChangingVideo
from downloads.housekeeping.expiry import expire_tasks
from downloads.links import Kind, Link
from downloads.models import ChangeSet, Comment
from downloads.models.conditions import Conditions
from tests.downloads.refreshing.steps import (
    checked,
    file_of,
    reply_id,
    selection_of,
    thread_id,
    tick,
    unseen,
    watching,
)
from tests.helpers import asks_for, ids_of, rows_of, run_one_slice, true_ids, work_off
from tests.standin import Fault


@pytest.fixture
def watch(owner, video):
    return watching(owner, Link(Kind.VIDEO, video.id))


def cost_of_check(api, watch):
    """The units for comments, and the rows stored."""
    units, rows = api.count() - api.count("videos"), Comment.objects.count()
    checked(watch)
    return api.count() - api.count("videos") - units, Comment.objects.count() - rows


def miscount(video, excess):
    vars(video)["count_excess"] = excess


def test_a_few_new_threads_cost_one_unit_and_their_own_rows(api, video, watch):
    for day in (1, 2):
        video.post(), video.post()
        assert cost_of_check(api, watch) == (1, 2)
        assert unseen(watch) == (2 * day, 0, 0)
    assert ids_of(file_of(watch.task)) == true_ids(video)


def test_a_pinned_thread_does_not_pass_for_the_end_of_the_news(api, owner):
    api.add(video := ChangingVideo("testVideo01", 250, replies=lambda _: 0, pinned=True))
    watch = watching(owner, Link(Kind.VIDEO, video.id))
    for _ in range(99):
        video.post()
    assert cost_of_check(api, watch) == (2, 99)
    video.post(), video.reply(thread_id(video, 200))
    assert cost_of_check(api, watch) == (4, 3)
    assert unseen(watch) == (101, 0, 0)


@pytest.mark.parametrize(
    ("index", "cost"), [(2, (1, 2)), (1, (1, 4)), (0, (2, 10)), (102, (2, 2)), (242, (3, 2))]
)
def test_it_reads_as_far_as_a_new_reply_and_stores_its_thread(api, video, watch, index, cost):
    video.reply(thread_id(video, index))
    assert cost_of_check(api, watch) == cost
    assert unseen(watch) == (1, 0, 0)
    assert ids_of(file_of(watch.task)) == true_ids(video)


@pytest.mark.parametrize(("index", "pages"), [(1, 1), (101, 2), (249, 3)])
def test_it_goes_on_until_a_removal_explains_the_count(api, video, watch, index, pages):
    removed = 1 + video.reply_count(index)
    video.remove(thread_id(video, index))
    for _ in range(5):
        video.post()
    assert cost_of_check(api, watch) == (pages + 1, 5), "one more to ask for it by id"
    assert unseen(watch) == (5, 0, removed)
    assert ids_of(file_of(watch.task)) == true_ids(video)


def test_what_it_passes_is_brought_up_to_date_and_the_rest_at_renewal(video, watch, travel):
    near, far, liked = thread_id(video, 10), thread_id(video, 200), reply_id(video, 1, 0)
    video.edit(near, "near"), video.edit(far, "far"), video.like(liked, 777), video.post()
    checked(watch)
    rows = {each["comment_id"]: each for each in rows_of(file_of(watch.task))}
    assert (rows[near]["text"], rows[liked]["likes"]) == ("near", 777)
    assert (list(rows), unseen(watch)) == (true_ids(video), (1, 1, 0))
    travel(days=26)
    tick()
    assert unseen(watch) == (1, 2, 0)


def test_nothing_is_called_unchanged_that_it_did_not_read(video, watch):
    video.post()
    checked(watch)
    assert selection_of(watch).changed_after(watch.seen_until).count_kinds() == (1, None, None)


def test_a_video_that_it_read_to_the_last_reply_counts_as_read_in_full(api, owner, travel):
    api.add(video := ChangingVideo("testVideo01", 150, replies=lambda index: index % 3))
    watch = watching(owner, Link(Kind.VIDEO, video.id))
    [first] = selection_of(watch).snapshots
    travel(days=1)
    video.post()
    [copy] = selection_of(checked(watch)).snapshots
    assert (copy.threads_read, copy.read_in_full_at) == (100, first.started_at)
    video.reply(thread_id(video, 149))
    [copy] = selection_of(checked(watch)).snapshots
    assert (copy.threads_read, copy.read_in_full_at) == (151, copy.started_at)
    assert copy.expires_at == first.expires_at
    assert selection_of(watch).changed_after(watch.seen_until).count_kinds() == (2, 0, 0)


def test_a_count_that_is_off_for_good_costs_one_reading_of_the_threads(api, video, watch):
    miscount(video, 2)
    assert cost_of_check(api, watch) == (3, 0)
    video.post()
    assert cost_of_check(api, watch) == (1, 1)


def test_a_slow_clock_hides_no_reply(video, watch, travel):
    video.post(at=clock.now() + timedelta(minutes=1))
    queue.check_now(watch)
    run_one_slice()
    travel(minutes=2)
    work_off()
    video.reply(thread_id(video, 242))
    assert unseen(checked(watch)) == (2, 0, 0)


def test_a_comment_posted_after_the_count_does_not_make_it_read_on(api, video, watch, travel):
    video.post()
    queue.check_now(watch)
    run_one_slice()
    travel(minutes=2)
    video.post(at=clock.now() - timedelta(minutes=1))
    api.requests.clear()
    work_off()
    assert (len(api.requests), unseen(watch)) == (1, (2, 0, 0))
    assert cost_of_check(api, watch) == (1, 0)


def test_a_late_reply_in_a_long_thread_hides_no_other_for_long(video, watch, travel):
    video.reply(thread_id(video, 242))
    queue.check_now(watch)
    run_one_slice()
    travel(minutes=2)
    video.reply(thread_id(video, 0), at=clock.now() - timedelta(minutes=1))
    work_off()
    assert unseen(checked(watch)) == (2, 0, 0)


def test_a_failed_look_up_loses_no_news(api, video, watch, travel):
    travel(days=1)
    video.reply(thread_id(video, 242), at=clock.now() - timedelta(hours=1))
    video.remove(thread_id(video, 243)), video.remove(thread_id(video, 2))
    api.inject(Fault.UNKNOWN_REASON, "comments", times=None, when=lambda each: "id" in each.params)
    tick()
    api.clear_faults()
    travel(days=25), tick()
    assert unseen(watch) == (1, 0, 1)


def test_a_like_is_stored_where_no_reply_is_left_unread(api, owner):
    api.add(video := ChangingVideo("testVideo01", 20, replies=lambda _: 4, withheld_replies=1))
    watch = watching(owner, Link(Kind.VIDEO, video.id))
    video.like(liked := thread_id(video, 3), 777), video.post()
    assert cost_of_check(api, watch) == (1, 1 + 5)
    assert ids_of(file_of(watch.task, least_likes=777)).count(liked) == 1


def test_a_comment_that_is_back_is_no_longer_removed(video, watch):
    video.indexes.remove(2), video.post(), video.post()
    checked(watch)
    assert unseen(watch) == (2, 0, 1)
    video.indexes.insert(4, 2), video.post()
    assert unseen(checked(watch)) == (4, 0, 0)
    assert ids_of(file_of(watch.task)) == true_ids(video)


@pytest.mark.parametrize("fault", [Fault.INVALID_TOKEN, Fault.QUOTA_EXCEEDED])
def test_it_goes_on_after_a_fault_a_page_at_a_time(api, video, watch, fault, settings, travel):
    settings.QUEUE_SLICE_SECONDS = 0
    video.post(), video.remove(thread_id(video, 2)), video.reply(thread_id(video, 240))
    video.reply(thread_id(video, 0))
    api.inject(fault, "commentThreads", after=2, when=asks_for(videoId=video.id))
    checked(watch)
    travel(days=1)
    tick()
    assert unseen(watch) == (3, 0, 1)
    assert (ids_of(file_of(watch.task)), selection_of(watch).count()) == (true_ids(video), 502)


@pytest.mark.parametrize("after", [0, 1])
@pytest.mark.parametrize("times", [1, None])
@pytest.mark.parametrize(
    "fault",
    [
        *(Fault.EMPTY_LIST, Fault.LOST_PAGE, Fault.THINNED_PAGE, Fault.CUT_PAGE),
        *(Fault.SELF_TOKEN, Fault.DUPLICATES, Fault.REVERSED_PAGE),
    ],
)
def test_a_spoilt_page_removes_nothing_and_hides_no_news(api, video, watch, fault, times, after):
    before = true_ids(video)
    video.post(), video.reply(thread_id(video, 242))
    api.inject(fault, "commentThreads", after=after, times=times)
    is_whole = checked(watch).outcome == "ok"
    assert ids_of(file_of(watch.task)) == (true_ids(video) if is_whole else before)
    api.clear_faults()
    assert (checked(watch).outcome, unseen(watch)) == ("ok", (2, 0, 0))


@pytest.mark.parametrize("replies", [False, True])
def test_the_newest_threads_stay_as_many(api, owner, video, replies):
    def newest():
        threads = list(video.truth())[:150]
        return [e.id for t in threads for e in (t.comment, *(t.replies if replies else ()))]

    watch = watching(
        owner, Link(Kind.VIDEO, video.id), like=Conditions(newest=150, replies=replies)
    )
    video.post(), video.post()
    assert cost_of_check(api, watch) == (1, 2)
    assert (ids_of(file_of(watch.task)), unseen(watch)) == (newest(), (2, 0, 0))
    video.remove(thread_id(video, 2))
    checked(watch)
    assert (ids_of(file_of(watch.task)), unseen(watch)) == (newest(), (2, 0, 1))
    for _ in range(149):
        video.post()
    [copy] = selection_of(checked(watch)).snapshots
    assert (ids_of(file_of(watch.task)), unseen(watch)) == (newest(), (150, 0, 1))
    assert (copy.threads_read, copy.carried_from) == (150, None)


def test_a_refused_token_counts_none_of_the_newest_twice(api, owner, settings):
    api.add(video := ChangingVideo("testVideo01", 400, replies=lambda _: 0))
    watch = watching(owner, Link(Kind.VIDEO, video.id), like=Conditions(newest=300))
    settings.QUEUE_SLICE_SECONDS = 0
    video.remove(thread_id(video, 5))
    video.reply(thread_id(video, 250)), video.reply(thread_id(video, 251))
    api.inject(Fault.INVALID_TOKEN, "commentThreads", after=1)
    assert (unseen(checked(watch)), selection_of(watch).count()) == ((2, 0, 1), 302)


def test_a_pinned_thread_older_than_the_newest_is_not_fetched_again(api, owner):
    video = ChangingVideo("testVideo01", 400, replies=lambda index: 9 * (index > 200), pinned=True)
    api.add(video)
    watch = watching(owner, Link(Kind.VIDEO, video.id), like=Conditions(newest=150))
    for _ in range(3):
        video.post()
        assert cost_of_check(api, watch) == (1, 1)


def test_a_file_of_it_keeps_its_comments_through_later_checks(video, watch, travel):
    video.reply(thread_id(video, 1))
    before, made = true_ids(video), file_of(checked(watch).task)
    video.remove(thread_id(video, 1)), video.edit(thread_id(video, 2), "changed")
    checked(watch)
    travel(days=26)
    tick(), expire_tasks()
    assert ids_of(file_of(made, least_likes=0)) == before


def test_an_unseen_removal_does_not_let_a_quiet_copy_expire(video, watch, travel):
    [first] = selection_of(watch).snapshots
    renewal = queue.bases.renewal_time(first.video_id, first.started_at)
    travel(to=renewal - timedelta(days=14))
    video.remove(thread_id(video, 2)), video.post(), video.post()
    for _ in range(16):
        tick(), travel(days=2), expire_tasks()
        assert unseen(watch)[0] == 2


def test_unseen_removals_bring_no_renewal_nearer_and_do_not_outlive_their_time(
    api, video, watch, travel
):
    full_readings = 0
    for day in range(45):
        if day % 4 == 0:
            video.remove(video.post().id if day % 8 else thread_id(video, 2 + day // 8))
        travel(days=1)
        api.requests.clear()
        tick(), expire_tasks()
        full_readings += len(api.requests) > 20
        oldest = min((each.noticed for each in ChangeSet.objects.noticed_after(None)), default=None)
        assert oldest > clock.now() - timedelta(days=30)
    [copy] = selection_of(watch).snapshots
    period = queue.bases.renewal_time(copy.video_id, clock.now()) - clock.now()
    assert full_readings == 45 // (period.days + 1)
