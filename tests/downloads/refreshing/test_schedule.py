"""When watches run, and how much they may spend."""

import pytest
from django_q.models import Schedule

from downloads import clock, limits, queue
from downloads.demo.standin import FakeVideo
from downloads.housekeeping.accounts import delete_account
from downloads.housekeeping.expiry import expire_tasks
from downloads.jobs import poll
from downloads.links import Kind, Link
from downloads.models import Comment, DownloadTask, Status, Watch
from downloads.models.watch import PausedBy
from downloads.queue import Cause, check_watches
from downloads.refusals import Refused
from downloads.slices.api_use import ApiUse
from downloads.slices.run import run_slice
from project.jobs.schedules import create_schedules
from tests.downloads.refreshing.steps import (
    CHANNEL,
    add_channel,
    checked,
    file_of,
    selection_of,
    spending,
    tick,
    unseen,
    watching,
)
from tests.helpers import add_video, ids_of, reloaded, run_one_slice, submit, true_ids, work_off


def test_django_q_has_its_schedule():
    create_schedules()
    assert Schedule.objects.get(name="check_watches").func == "downloads.queue.check_watches"


@pytest.mark.parametrize(("every", "days"), [("day", 1), ("week", 7)])
def test_missed_checks_do_not_pile_up(api, owner, travel, every, days):
    add_channel(api)
    watching(owner, every=every)
    travel(days=days, hours=-1)
    tick()
    assert api.count("channels") == 1
    travel(days=days)
    tick(), tick(), tick()
    assert api.count("channels") == 2


def test_a_dry_run_counts_what_is_due_and_queues_nothing(api, owner, travel):
    add_channel(api)
    watch = watching(owner)
    assert check_watches(dry_run=True) == {"checks": 0}
    travel(days=1)
    assert check_watches(dry_run=True) == {"checks": 1}
    assert reloaded(watch.task).status == Status.SUCCESS
    assert [check_watches(), check_watches()] == [{"checks": 1}, {"checks": 0}]


def test_it_goes_behind_everyone(api, owner, friend, video):
    add_channel(api)
    watch = queue.add_watch(owner, [CHANNEL]).watch
    tasks = [submit(owner, video), submit(friend, add_video(api, id="testVideo02"))]
    assert queue.ahead_of(tasks[0], queue.peek()) == 0
    assert [run_one_slice() for _ in range(3)] == [*tasks, watch.task]


def test_it_gives_up_its_slot_to_a_person(api, owner, friend):
    add_channel(api, 1, threads=3000)
    queue.add_watch(owner, [CHANNEL])
    run_one_slice()
    running = queue.claim()
    poll()
    task = submit(friend, add_video(api))
    run_slice(running)
    assert reloaded(running).snapshot.thread_count <= 100
    assert queue.claim() == task


def test_watches_take_one_slot_between_them(api, owner, friend, settings):
    settings.QUEUE_CONCURRENCY = 3
    for user in (owner, friend):
        queue.add_watch(user, [CHANNEL])
    assert queue.claim()
    assert not queue.claim()


def test_together_they_keep_to_their_share_and_go_on_tomorrow(
    api, owner, friend, video, settings, travel, signed_in
):
    settings.DAILY_QUOTA = 80
    videos = add_channel(api, 3, threads=400)
    watches = [
        queue.add_watch(owner, [CHANNEL]).watch,
        queue.add_watch(friend, [Link(Kind.VIDEO, video.id)]).watch,
    ]
    work_off()
    assert api.count() == 40
    waiting = next(each for each in map(reloaded, watches) if each.task.is_unfinished)
    pause = queue.progress_of(waiting.task).pause
    assert (pause.cause, pause.until) == (Cause.WATCH_SHARE, clock.next_reset(clock.now()))
    assert "does not fit" in signed_in(waiting.task.user).get(waiting.get_absolute_url()).text
    poll()
    assert {each.why for each in queue.Overview().waiting} <= {
        "Watches have spent their share of today's quota",
        "Waits for its videos",
    }

    task = submit(owner, add_video(api, id="testVideo02"))
    work_off()
    assert reloaded(task).status == Status.SUCCESS, "people still get theirs"

    for _ in range(3):
        travel(days=1)
        with spending(api) as spent:
            tick()
        assert spent.units <= 40
    assert [selection_of(each).count() for each in watches] == [
        sum(each.comment_count for each in videos),
        video.comment_count,
    ]


def test_a_deactivated_owner_stops_no_one_else(api, owner, friend, travel):
    videos = add_channel(api)
    theirs, other = watching(owner), watching(friend)
    queue.check_now(theirs)
    owner.is_active = False
    owner.save()
    videos[0].post()
    travel(days=1)
    tick()
    assert (unseen(theirs), unseen(other)) == ((0, 0, 0), (1, 0, 0))
    owner.is_active = True
    owner.save()
    tick()
    assert unseen(theirs) == (1, 0, 0)


def test_a_pause_stops_it_and_resuming_loses_nothing(api, owner, video, settings, travel):
    settings.QUEUE_SLICE_SECONDS = 0
    watch = queue.add_watch(owner, [Link(Kind.VIDEO, video.id)]).watch
    while run_one_slice().is_batch:
        pass
    queue.pause_watch(watch, PausedBy.OWNER)
    travel(days=3)
    with spending(api) as spent:
        tick()
    assert spent.units == 0
    queue.resume_watch(watch, PausedBy.OWNER)
    work_off()
    assert ids_of(file_of(watch.task)) == true_ids(video)
    assert api.count() == video.fewest_units() + 1


def test_a_long_pause_lets_its_copies_expire(api, owner, travel):
    videos = add_channel(api)
    watch = watching(owner)
    queue.pause_watch(watch, PausedBy.OWNER)
    travel(days=31)
    expire_tasks()
    assert not Comment.objects.exists()
    queue.resume_watch(watch, PausedBy.OWNER)
    work_off()
    assert selection_of(watch).count() == sum(each.comment_count for each in videos)


def test_only_staff_end_their_own_pause(api, owner):
    watch = queue.add_watch(owner, [CHANNEL]).watch
    queue.pause_watch(watch, PausedBy.STAFF)
    queue.pause_watch(watch, PausedBy.OWNER)
    with pytest.raises(Refused, match="only they"):
        queue.resume_watch(watch, PausedBy.OWNER)
    with pytest.raises(Refused, match="paused"):
        queue.check_now(watch)
    with pytest.raises(Refused, match="belongs to a watch"):
        queue.retry(watch.task)


def test_the_limit_counts_different_watches_of_one_person(owner, friend):
    links = [[Link(Kind.VIDEO, f"video{n:06}")] for n in range(limits.WATCHES_PER_PERSON + 1)]
    first, *_ = [queue.add_watch(owner, each).watch for each in links[:-1]]
    assert queue.add_watch(owner, links[0], "week") == (first, False)
    assert queue.add_watch(friend, links[-1]).is_new
    with pytest.raises(Refused) as refusal:
        queue.add_watch(owner, links[-1])
    assert refusal.value.code == "too_many_watches"


@pytest.mark.parametrize(
    "remove",
    [lambda watch: queue.delete(watch.task), lambda watch: delete_account(watch.task.user)],
)
def test_removing_it_leaves_nothing(api, owner, remove):
    videos = add_channel(api)
    watch = watching(owner)
    videos[0].post()
    remove(checked(watch))
    expire_tasks()
    assert [model.objects.count() for model in (Watch, DownloadTask, Comment)] == [0, 0, 0]


def test_a_video_that_takes_days_does_not_hold_up_the_others(api, owner, settings, travel):
    settings.DAILY_QUOTA = 60
    videos = add_channel(api, 2)
    watch = watching(owner)
    videos.insert(0, large := FakeVideo("videoUpload", 12_000, replies=lambda _: 0))
    api.add(large)
    for day in range(3):
        new = videos[1].post()
        travel(days=1)
        tick()
        assert reloaded(watch).task.is_unfinished
        assert not day or Comment.objects.filter(comment_id=new.id).exists()
    for _ in range(3):
        travel(days=1)
        tick()
    assert unseen(watch) == (large.comment_count + 3, 0, 0)


def test_staff_who_expire_it_pause_it_and_erase_its_comments(api, owner):
    add_channel(api)
    watch = watching(owner)
    queue.expire(watch.task, by_staff=True)
    expire_tasks()
    assert (reloaded(watch).paused_by, Comment.objects.count()) == (PausedBy.STAFF, 0)


def test_a_slice_keeps_its_slot_and_is_billed_when_staff_expire_its_watch(api, owner):
    videos = add_channel(api)
    watch = watching(owner)
    for video in videos:
        video.post("news")
    queue.check_now(watch)
    run_one_slice()
    with queue.Lease(queue.claim()) as lease:
        with ApiUse(lease) as use:
            use.call(use.client.videos, [lease.task.video.youtube_id])
            queue.expire(watch.task, by_staff=True)
            slots_taken = queue.running()
        lease.hand_back(lease.task)
    assert (slots_taken, queue.running(), reloaded(watch).units) == (1, 0, api.count())
    expire_tasks()
    assert not Comment.objects.exists()
    queue.resume_watch(watch, PausedBy.STAFF)
    work_off()
    assert (len(selection_of(watch).snapshots), unseen(watch)) == (3, (0, 0, 0))
