"""What a watch's check reads, and what it finds."""

from dataclasses import replace
from datetime import timedelta

import pytest

from downloads import clock, queue
from downloads.demo.standin import ChangingVideo, FakeChannel
from downloads.housekeeping.expiry import expire_tasks
from downloads.links import Kind, Link
from downloads.models import Comment, Snapshot, Status
from downloads.models.conditions import Conditions
from downloads.models.video_scope import VideoScope
from downloads.reasons import Reason
from tests.downloads.queue.batches import PLAYLIST, all_ids, submit_batch
from tests.downloads.refreshing.steps import (
    CHANNEL,
    add_channel,
    changes_in,
    checked,
    file_of,
    refreshed,
    selection_of,
    spending,
    thread_id,
    tick,
    unseen,
    watching,
)
from tests.helpers import asks_for, exported, ids_of, reloaded, run_one_slice, true_ids, work_off
from tests.standin import Fault


def reasons_of(watch):
    return [task.reason for task in watch.task.tasks_in_order()]


@pytest.mark.slow
def test_a_quiet_day_costs_nine_units_for_two_hundred_videos(api, owner, travel):
    videos = add_channel(api, 200, threads=1)
    api.add(
        replace(videos[0], private=True),
        replace(videos[1], comments_off=True),
        replace(videos[2], members_only=True),
    )
    watch = watching(owner)
    travel(days=1)
    with spending(api) as spent:
        tick()
    assert spent.units == reloaded(watch).last_units == 1 + 4 + 4
    assert reloaded(watch).units == api.count()
    assert unseen(watch) == (0, 0, 0)


def test_it_refreshes_only_videos_that_are_new_or_whose_count_moved(api, owner):
    videos = add_channel(api)
    watch = watching(owner)
    new = videos[1].post()
    videos.insert(0, upload := ChangingVideo("videoUpload", 4))
    api.add(upload)
    api.requests.clear()

    watch = checked(watch)

    assert {each.params.get("videoId") for each in api.requests} == {None, upload.id, "video000001"}
    assert api.count("videos") == 2
    assert sorted(ids_of(file_of(watch.task))) == sorted(all_ids(videos))
    news = file_of(watch.task, changes="any", changed_after=watch.seen_until)
    assert changes_in(news) == dict.fromkeys([new.id, *true_ids(upload)], "new")


def test_changes_add_up_until_they_are_seen_and_renewal_leaves_one_copy(api, owner, travel):
    [video] = add_channel(api, 1)
    watch = watching(owner)
    first, second = video.post(), video.post()
    video.edit(thread_id(video, 3), "changed")
    checked(watch)
    video.remove(second.id), video.remove(thread_id(video, 2)), video.edit(first.id, "still new")
    checked(watch)
    video.post()
    travel(days=1)
    tick()
    expire_tasks()
    assert unseen(watch) == (2, 1, 1)
    travel(days=25)
    tick()
    expire_tasks()
    assert Comment.objects.count() == video.comment_count
    assert (Snapshot.objects.count(), watch.task.tasks.count()) == (1, 1)


def test_it_begins_from_the_owners_download(api, owner, travel):
    videos = add_channel(api)
    submit_batch(owner, [CHANNEL])
    work_off()
    travel(days=2)
    videos[0].post()
    with spending(api) as spent:
        watch = watching(owner)
    assert (spent.units, unseen(watch)) == (3 + 1, (1, 0, 0))


def test_a_refresh_by_hand_does_not_lose_what_only_the_watch_has_seen(owner, video):
    exported(owner, video)
    watch = watching(owner, Link(Kind.VIDEO, video.id))
    new = video.post()
    assert checked(watch).task.name == video.title
    assert changes_in(refreshed(owner, video, changes=True)) == {new.id: "new"}


def test_it_keeps_the_scope_that_it_was_made_with(api, owner):
    add_channel(api, threads=150)
    watch = watching(
        owner, like=Conditions(newest=5, replies=False), video_scope=VideoScope(newest_videos=2)
    )
    assert selection_of(watch).count() == 2 * 5


def test_the_last_copy_is_shown_until_the_next_is_whole(api, owner, video, settings):
    settings.QUEUE_SLICE_SECONDS = 0
    watch, before = watching(owner, Link(Kind.VIDEO, video.id)), video.comment_count
    video.post(), video.reply(thread_id(video, 249))
    queue.check_now(watch)
    while run_one_slice().is_batch:
        pass
    expire_tasks()
    assert (selection_of(watch).count(), unseen(watch)) == (before, (0, 0, 0))

    api.inject(Fault.EMPTY_PAGE, "commentThreads", times=None)
    work_off()
    expire_tasks()
    assert (selection_of(watch).count(), reasons_of(watch)) == (before, [Reason.ENDED_EARLY])
    api.clear_faults()
    assert unseen(checked(watch)) == (2, 0, 0)


def test_a_video_that_turns_private_stops_nothing_and_may_come_back(api, owner):
    videos = add_channel(api)
    watch = watching(owner)
    api.add(replace(videos[0], private=True))
    videos[2].post()
    watch = checked(watch)
    assert (reasons_of(watch), unseen(watch)) == ([Reason.VIDEO_NOT_FOUND, "", ""], (1, 0, 0))
    api.add(videos[0])
    assert (reasons_of(checked(watch)), unseen(watch)) == ([""] * 3, (1, 0, 0))


def test_a_video_that_leaves_the_list_goes_with_its_copy(api, owner, travel):
    videos = add_channel(api)
    watch = watching(owner)
    videos.pop().post()
    assert (reasons_of(checked(watch)), unseen(watch)) == (["", "", Reason.NOT_LISTED], (0, 0, 0))
    for _ in range(3):
        travel(days=11)
        expire_tasks()
        tick()
    assert reasons_of(watch) == ["", ""]


def test_a_list_that_cannot_be_read_drops_no_video(api, owner):
    videos = add_channel(api)
    watch = watching(owner)
    api.inject(Fault.PLAYLIST_CLOSED, "playlistItems", times=None)
    videos[0].post()
    watch = checked(watch)
    assert (reasons_of(watch), unseen(watch), watch.task.is_partial) == ([""] * 3, (1, 0, 0), True)


def test_the_first_upload_of_an_empty_channel_is_news(api, owner):
    api.add(FakeChannel(handle=CHANNEL.value))
    watch = watching(owner)
    [video] = add_channel(api, 1)
    assert unseen(checked(watch)) == (video.comment_count, 0, 0)


def test_a_failed_video_goes_on_at_the_next_check(api, owner, video):
    api.inject(
        Fault.UNKNOWN_REASON, "commentThreads", after=2, times=None, when=asks_for(videoId=video.id)
    )
    watch = watching(owner, Link(Kind.VIDEO, video.id))
    assert reasons_of(watch) == [Reason.API_ERROR]
    api.clear_faults()
    api.requests.clear()
    assert ids_of(file_of(checked(watch).task)) == true_ids(video)
    assert [each.resource for each in api.requests].count("commentThreads") == 1


@pytest.mark.slow
@pytest.mark.parametrize(("every", "retention"), [("day", 30), ("week", 30), ("week", 4)])
def test_every_copy_is_renewed_in_time_and_not_all_at_once(
    api, owner, travel, settings, every, retention
):
    settings.RETENTION_DAYS = retention
    videos = add_channel(api, 12, threads=2)
    watch = watching(owner, every=every)
    videos[0].edit(thread_id(videos[0], 0), "an edit moves no count")
    renewed, step = [], timedelta(days=retention) / 30
    for _ in range(29):
        travel(seconds=step.total_seconds())
        before = api.count("commentThreads")
        expire_tasks()
        tick()
        renewed.append(api.count("commentThreads") - before)
        assert (
            min(each.expires_at for each in selection_of(watch).snapshots) > clock.now() + 2 * step
        )
    assert (sum(renewed[:14]), sum(renewed)) == (0, len(videos))
    assert max(renewed) <= 3 or retention < 6
    assert unseen(watch) == (0, 1, 0)
    assert reloaded(watch).task.status == Status.SUCCESS


def test_a_file_made_from_a_share_is_not_its_first_copy(owner, friend, video, travel):
    shared = file_of(exported(owner, video), query="thanks")
    queue.submit_file(friend, shared, shared.conditions.with_filters_fixed())
    work_off()
    travel(days=2)
    watch = watching(friend, Link(Kind.VIDEO, video.id))
    assert selection_of(watch).snapshots != [shared.snapshot]


@pytest.mark.parametrize("who", ["owner", "friend"])
def test_a_refresh_before_its_first_check_is_not_its_news(request, owner, video, who):
    watch = queue.add_watch(owner, [Link(Kind.VIDEO, video.id)]).watch
    refreshed(request.getfixturevalue(who), video)
    assert (selection_of(watch).count(), unseen(watch)) == (video.comment_count, (0, 0, 0))


def test_a_dead_link_beside_a_channel_does_not_silence_its_uploads(api, owner):
    add_channel(api, 1)
    watch = queue.add_watch(owner, [CHANNEL, PLAYLIST]).watch
    work_off()
    _, upload = add_channel(api, 2)
    assert unseen(checked(watch)) == (upload.comment_count, 0, 0)


def test_one_partial_refresh_costs_no_change(api, owner, video):
    watch = watching(owner, Link(Kind.VIDEO, video.id))
    for _ in range(20):
        video.post()
    video.reply(thread_id(video, 10)), video.remove(thread_id(video, 2))
    api.inject(Fault.MEMBERS_ONLY, "comments")
    assert (reasons_of(checked(watch)), unseen(watch)) == ([Reason.REPLIES_MISSING], (0, 0, 0))
    assert unseen(checked(watch)) == (21, 0, 1)


def test_a_first_copy_that_is_partial_is_shown_so_and_read_again(api, owner, video):
    api.inject(Fault.MEMBERS_ONLY, "comments", times=None)
    watch = watching(owner, Link(Kind.VIDEO, video.id))
    video.post(at=clock.now())
    assert (checked(watch).task.is_partial, unseen(watch)) == (True, (1, 0, 0))
    assert checked(watch).task.is_partial
    api.clear_faults()
    assert (checked(watch).task.is_partial, unseen(watch)) == (False, (1, 0, 0))


def test_a_list_that_failed_at_first_brings_no_old_comments_as_news(api, owner):
    add_channel(api)
    api.inject(Fault.PLAYLIST_CLOSED, "playlistItems")
    watch = checked(watching(owner))
    assert (watch.videos.count(), unseen(watch)) == (3, (0, 0, 0))
