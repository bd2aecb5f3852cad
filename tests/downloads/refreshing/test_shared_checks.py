"""What one person has read of a video serves everyone's watches."""

import random
from collections import Counter
from dataclasses import replace

import pytest

from downloads import queue
from downloads.demo.standin import ChangingVideo
from downloads.housekeeping.expiry import expire_tasks
from downloads.links import Kind, Link
from downloads.models import Comment, Replacement, Snapshot, Watch
from downloads.models.conditions import Conditions, Order
from downloads.models.watch import PausedBy
from tests.downloads.comments.pages import all_shown, shown, visit
from tests.downloads.refreshing.steps import (
    add_channel,
    checked,
    file_of,
    refreshed,
    reply_id,
    selection_of,
    spending,
    thread_id,
    tick,
    unseen,
    watching,
)
from tests.helpers import exported, ids_of, reloaded, rows_of, run_one_slice, true_ids, work_off

LISTS = 3  # The channel, its uploads and their counts.


@pytest.fixture
def videos(api):
    return add_channel(api, 3, threads=150)


def test_the_second_watch_pays_for_its_lists_and_stores_no_row(api, owner, friend, videos, travel):
    first = watching(owner)
    travel(days=3)
    videos[0].post(), tick()
    rows = Comment.objects.count()
    second = watching(friend)
    assert (second.units, unseen(second), Comment.objects.count()) == (LISTS, (0, 0, 0), rows)
    for day in range(30):
        videos[day % 3].post(), videos[0].remove(thread_id(videos[0], 149 - day))
        travel(days=1)
        checked(first), expire_tasks()
        rows = Comment.objects.count()
        assert (checked(second).last_units, Comment.objects.count()) == (LISTS, rows)
    assert (unseen(first)[0], unseen(second)[0]) == (31, 30)
    assert rows_of(file_of(first.task)) == rows_of(file_of(second.task))


def test_each_keeps_their_own_news(owner, friend, videos, signed_in):
    first, second = watching(owner), watching(friend)
    early = videos[0].post()
    assert shown(visit(signed_in(owner), checked(first))) == [early.id]
    late = videos[0].post()
    checked(first), checked(second)
    assert shown(visit(signed_in(owner), first)) == [late.id]
    assert shown(visit(signed_in(friend), second)) == [late.id, early.id]


def test_each_is_shown_a_removal_that_one_of_them_found(owner, friend, videos, signed_in):
    watches = [watching(owner), watching(friend)]
    videos[0].remove(gone := thread_id(videos[0], 2))
    for each in watches:
        assert f'data-removed="{gone}"' in visit(signed_in(each.task.user), checked(each))


def test_daily_watches_of_the_same_links_come_to_be_checked_together(
    api, owner, friend, videos, travel
):
    first = watching(owner)
    travel(hours=6)
    second = watching(friend)
    travel(hours=18)
    for _ in range(2):
        with spending(api) as spent:
            for _ in range(4):
                videos[0].post(), tick(), travel(hours=6)
        assert spent.units == 2 * LISTS + 1
    assert unseen(first) == unseen(second) == (5, 0, 0)


@pytest.mark.parametrize("other", [{"every": "week"}, {"like": Conditions(replies=False)}])
def test_no_other_kind_of_watch_moves_a_daily_one(owner, friend, videos, travel, other):
    watching(friend, **other)
    travel(days=7, hours=-1)
    checked_at = watching(owner).checked_at
    travel(hours=2), tick()
    assert Watch.objects.get(task__user=owner).checked_at == checked_at


@pytest.mark.parametrize("newest", [None, 150])
def test_a_long_reading_is_not_begun_twice(api, owner, friend, videos, settings, travel, newest):
    watches = [watching(each, like=Conditions(newest=newest)) for each in (owner, friend)]
    settings.QUEUE_SLICE_SECONDS = 0
    travel(days=26)
    with spending(api) as spent:
        tick()
    assert spent.units == 2 * LISTS + sum(each.fewest_units() - 1 for each in videos)
    assert [reloaded(each).outcome for each in watches] == ["ok", "ok"]


def paused_in_a_reading(owner, video, settings):
    watch = watching(owner, Link(Kind.VIDEO, video.id))
    settings.QUEUE_SLICE_SECONDS = 0
    video.post(), video.reply(thread_id(video, 242))
    queue.check_now(watch)
    while not Snapshot.objects.exclude(base=None).exclude(advanced_at=None):
        run_one_slice()
    queue.pause_watch(watch, PausedBy.OWNER)
    return watch


def test_a_pause_in_a_reading_does_not_part_two_watches(owner, friend, video, settings):
    second = watching(friend, Link(Kind.VIDEO, video.id))
    first = paused_in_a_reading(owner, video, settings)
    checked(second)
    queue.resume_watch(first, PausedBy.OWNER), work_off()
    video.post()
    assert [checked(each).last_units for each in (first, second)] == [2, 1]
    assert unseen(first) == unseen(second) == (3, 0, 0)


def test_a_download_made_during_a_reading_undoes_no_edit(owner, friend, video, settings):
    watch = paused_in_a_reading(owner, video, settings)
    exported(friend, video, refresh=True)
    video.edit(far := thread_id(video, 202), "redacted")
    queue.resume_watch(watch, PausedBy.OWNER), work_off()
    video.post()
    assert ids_of(file_of(checked(watch).task, query="redacted")) == [far]


def test_a_download_that_was_just_made_serves_a_check(api, owner, friend, video, travel):
    watch = watching(owner, Link(Kind.VIDEO, video.id))
    travel(days=1)
    video.post(), video.post(), video.edit(thread_id(video, 200), "far down")
    download = exported(friend, video)
    rows = Comment.objects.count()
    assert (checked(watch).last_units, Comment.objects.count()) == (1, rows)
    assert unseen(watch) == (2, 1, 0)
    assert selection_of(watch).provenance.read_in_full_at == download.snapshot.started_at

    before = true_ids(video)
    video.remove(thread_id(video, 2))
    queue.delete(download), expire_tasks()
    assert unseen(checked(watch)) == (2, 1, 1)
    assert set(before) - set(ids_of(file_of(watch.task))) == {thread_id(video, 2)}


def test_a_download_is_not_changed_by_the_checks_that_build_on_it(owner, video, travel):
    download = exported(owner, video)
    before, watch = rows_of(download), watching(owner, Link(Kind.VIDEO, video.id))
    video.reply(thread_id(video, 1)), video.edit(thread_id(video, 2), "changed")
    assert unseen(checked(watch)) == (1, 1, 0)
    assert rows_of(file_of(download, least_likes=0)) == before


def test_a_download_never_gets_a_checks_older_rows(owner, friend, video, travel):
    watch = watching(owner, Link(Kind.VIDEO, video.id))
    travel(days=1)
    video.post(), video.edit(far := thread_id(video, 202), "far down")
    checked(watch)
    assert {each["comment_id"]: each["text"] for each in rows_of(exported(friend, video))}[
        far
    ] == "far down"


def test_a_download_that_left_a_comment_out_removes_nothing(api, owner, friend, video, travel):
    watch = watching(owner, Link(Kind.VIDEO, video.id))
    travel(days=1)
    video.post(), video.indexes.remove(2)
    refreshed(friend, video)
    video.indexes.insert(3, 2), video.post()
    checked(watch), checked(watch)
    assert (unseen(watch), ids_of(file_of(watch.task))) == ((2, 0, 0), true_ids(video))


def test_a_quick_refresh_with_older_replies_undoes_no_edit(owner, friend, video, travel):
    exported(friend, video)
    travel(days=1)
    video.edit(reply_id(video, 0, 7), "changed")
    watch = watching(owner, Link(Kind.VIDEO, video.id))
    travel(days=1)
    video.post()
    refreshed(friend, video, quick=True)
    assert unseen(checked(watch)) == (1, 0, 0)


def test_a_new_watch_does_not_begin_from_anothers_old_copy(owner, friend, video, travel):
    exported(friend, video)
    queue.pause_watch(watching(friend, Link(Kind.VIDEO, video.id)), PausedBy.OWNER)
    travel(days=2)
    video.remove(thread_id(video, 202)), video.post()
    watch = watching(owner, Link(Kind.VIDEO, video.id))
    assert ids_of(file_of(watch.task)) == true_ids(video)


def test_one_watch_goes_without_taking_the_others_comments(owner, friend, videos):
    first, second = watching(owner), watching(friend)
    videos[0].reply(thread_id(videos[0], 0))
    checked(first), checked(second)
    before = rows_of(made := file_of(second.task))
    queue.delete(made), queue.delete(first.task), expire_tasks()
    made = file_of(second.task)
    assert rows_of(made) == before
    queue.delete(made), queue.delete(second.task), expire_tasks()
    assert (Comment.objects.count(), Replacement.objects.count()) == (0, 0)


def test_a_watch_that_was_paused_is_told_all_that_the_other_found(owner, friend, videos, travel):
    watching(owner)
    queue.pause_watch(second := watching(friend), PausedBy.OWNER)
    for day in range(3):
        videos[0].post(), videos[0].post(), videos[0].remove(videos[0].post().id)
        videos[0].edit(thread_id(videos[0], day), "changed")
        travel(days=1), tick()
    queue.resume_watch(second, PausedBy.OWNER), work_off()
    assert (reloaded(second).last_units, unseen(second)) == (LISTS, (6, 3, 0))


def test_pages_show_each_thread_once_as_it_is_now(owner, video, signed_in):
    watch, client = watching(owner, Link(Kind.VIDEO, video.id)), signed_in(owner)
    first, gone = video.reply(thread_id(video, 0), "a zebra"), thread_id(video, 1)
    video.edit(gone, "a zebra too")
    checked(watch)
    second = video.reply(thread_id(video, 0), "another zebra")
    video.remove(gone)
    assert sorted(all_shown(client, checked(watch), sort="time", q="")) == sorted(true_ids(video))
    found = shown(visit(client, watch, q="zebra"))
    assert sorted(set(found) - {thread_id(video, 0)}) == [first.id, second.id]


@pytest.mark.parametrize("seed", range(6))
def test_after_any_history_news_came_once_and_the_copies_are_exact(
    api, owner, friend, staff, travel, settings, seed
):
    dice = random.Random(seed)
    settings.QUEUE_SLICE_SECONDS = dice.choice([0, 30])
    sizes = [dice.choice([0, 0, 0, 0, 1, 5, 7]) for _ in range(dice.choice([15, 105, 230]))]
    api.add(
        video := ChangingVideo(
            "testVideo01", len(sizes), replies=sizes.__getitem__, pinned=seed % 2
        )
    )
    at_first = set(true_ids(video))
    watches = [watching(each, Link(Kind.VIDEO, video.id)) for each in (owner, friend)]
    told = {each: Counter() for each in watches}

    def check(watch):
        since = selection_of(watch).provenance.latest
        selection = selection_of(checked(watch))
        new = Comment.objects.filter(pk__in=selection.changed_after(since).changes.new)
        told[watch].update(new.values_list("comment_id", flat=True))
        assert reloaded(watch).outcome == "ok"
        assert (
            selection.count()
            == len(selection.matches)
            == len(set(selection.matches.column("label_key")))
        )
        expire_tasks()

    for _ in range(8):
        for _ in range(dice.choice([1, 2, 12])):
            video.change_at_random(dice)
        vars(video)["count_excess"] = dice.choice([0, 0, 0, 1, -1])
        travel(days=1)
        if dice.random() < 0.2:
            exported(staff, video)
        for each in dice.sample(watches, dice.choice([1, 2])):
            check(each)
    video.post()
    vars(video)["count_excess"] = 5  # It explains nothing, so all threads are read.
    for each in watches:
        check(each)
    for order in (Order.TIME, Order.OLDEST, Order.LIKES):
        assert_same_threads(watches[0], video, order)
    travel(days=18), travel(days=dice.choice([0, 3]))
    exported(staff, video)
    video.post()
    for each in watches:
        check(each)
        assert rows_of(file_of(each.task)) == rows_of(exported(staff, video, refresh=True))
        now = set(true_ids(video))
        assert {id: n for id, n in told[each].items() if id in now} == dict.fromkeys(
            now - at_first, 1
        )


def assert_same_threads(watch, video, order):
    conditions = replace(watch.task.conditions, format="jsonl", order=order.value)
    made = queue.submit_file(watch.task.user, watch.task, conditions)
    work_off()
    threads = [each for each in rows_of(made) if not each["parent_id"]]
    keys = [(each["likes"] * (order == Order.LIKES), each["published_at"]) for each in threads]
    assert keys == sorted(keys, reverse=order != Order.OLDEST)
    assert sorted(e["comment_id"] for e in threads) == sorted(e.comment.id for e in video.truth())
