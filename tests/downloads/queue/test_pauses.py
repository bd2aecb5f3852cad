"""A fault that strikes everyone only delays a task."""

import errno
from datetime import datetime, timedelta

import pytest
from django.db import connection

from downloads import clock
from downloads.formats import csv
from downloads.models import Status
from downloads.queue import Cause, claim, pauses, peek, progress, submit_file
from downloads.queue.transitions import MOST_FAILURES
from downloads.reasons import Reason
from downloads.slices import probing
from tests.helpers import (
    add_video,
    asks_for,
    exported,
    ids_of,
    reloaded,
    submit,
    true_ids,
    work_off,
)
from tests.standin import Fault

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("morning")]


def hold():
    return pauses.pause_on_everyone(peek())


@pytest.mark.parametrize(
    ("refused_at", "reset"),
    [
        ("2027-01-12T17:00Z", "2027-01-13T08:00Z"),
        ("2027-03-14T09:00Z", "2027-03-15T07:00Z"),  # A day of 23 hours.
        ("2027-11-07T07:30Z", "2027-11-08T08:00Z"),  # A day of 25 hours.
    ],
)
def test_fetching_resumes_at_midnight_pacific(api, owner, travel, refused_at, reset):
    travel(to=datetime.fromisoformat(refused_at))
    reset = datetime.fromisoformat(reset)
    video = add_video(api, 600)
    api.quota = 4
    task = exported(owner, video)
    assert (task.status, task.failures, hold().until) == (Status.WAITING, 0, reset)
    assert f"{reset:%Y-%m-%d %H:%M} UTC" in hold().message

    api.quota = None
    travel(to=reset - timedelta(seconds=5))
    assert claim() is None
    travel(to=reset)
    work_off()
    assert (ids_of(task), hold()) == (true_ids(video), None)


def test_a_late_reset_does_not_lose_the_day(api, owner, travel):
    travel(to=clock.next_reset(clock.now()) + timedelta(seconds=5))
    api.quota = 0
    exported(owner, add_video(api))
    assert hold().until - clock.now() < timedelta(minutes=5)


@pytest.mark.parametrize(("units", "cause"), [(0, Cause.NO_QUOTA), (1, Cause.QUOTA)])
def test_a_refusal_with_nothing_spent_has_its_own_hint(api, owner, units, cause):
    api.quota = units
    exported(owner, add_video(api))
    assert (hold().cause, "90 idle days" in hold().fix) == (cause, not units)


def test_stored_comments_are_still_written_while_quota_is_out(api, owner, friend):
    stored = add_video(api, id="storedVideo")
    exported(owner, stored)
    api.quota = 3
    paused = exported(owner, add_video(api, 900, replies=lambda _: 0))
    so_far = submit_file(owner, paused, paused.conditions)
    assert ids_of(exported(friend, stored)) == true_ids(stored)
    assert (reloaded(so_far).reason, reloaded(so_far).row_count) == (Reason.QUOTA_ENDED, 200)


def test_replies_that_were_paid_for_are_not_paid_for_again(api, owner, travel):
    video = add_video(api, 100, replies=lambda index: 6 * (index < 60))
    task = submit(owner, video)
    for _ in range(4):  # A single page needs more than one day's quota.
        api.quota = 20
        work_off()
        travel(days=1)
    assert ids_of(task) == true_ids(video)


def test_a_nine_day_video_shows_that_estimate_and_finishes_unattended(api, owner, travel, settings):
    settings.DAILY_QUOTA = 22
    video = add_video(api, 19_000, replies=lambda _: 0)
    task = submit(owner, video)
    for day in range(1, 10):
        assert reloaded(task).is_unfinished
        api.quota = settings.DAILY_QUOTA
        work_off()
        if day == 1:
            assert progress.progress_of(reloaded(task)).estimate.days_left == 9
        travel(days=1)
    assert ids_of(task) == true_ids(video)


def test_tokens_that_die_every_night_end_as_partial_once_no_day_gets_further(api, owner, travel):
    task = submit(owner, add_video(api, 5000, replies=lambda _: 0))
    for _ in range(6):
        api.quota = 10
        work_off()
        api.expire_tokens()
        travel(days=1)
    task = reloaded(task)
    assert (task.status, task.reason, task.row_count) == ("SUCCESS", Reason.TOKEN_REFUSED, 900)


def test_a_fetch_that_cannot_finish_ends_as_partial_days_before_it_expires(api, owner, travel):
    api.quota = 3
    task = exported(owner, add_video(api, 900, replies=lambda _: 0))
    travel(days=27, minutes=1)
    work_off()
    task = reloaded(task)
    assert (task.status, task.reason, task.row_count) == ("SUCCESS", Reason.OUT_OF_TIME, 200)
    assert task.expires_at - clock.now() > timedelta(days=2)


@pytest.mark.parametrize("cure", ["new key", "probe", "resume"])
def test_a_bad_key_pauses_fetching_until_it_is_cured(api, owner, settings, cure):
    api.key = "the right key"
    video = add_video(api)
    task = exported(owner, video)
    assert (task.status, task.failures, hold().cause) == (Status.WAITING, 0, Cause.KEY)
    assert "YOUTUBE_API_KEY" in hold().fix

    if cure == "new key":
        settings.YOUTUBE_API_KEY = api.key
    else:
        api.key = settings.YOUTUBE_API_KEY
        assert claim() is None
        {"probe": probing.probe, "resume": pauses.resume}[cure]()
    work_off()
    assert ids_of(task) == true_ids(video)


@pytest.mark.parametrize("fault", [Fault.UNAUTHORIZED, Fault.PROJECT_SUSPENDED])
def test_a_suspended_project_pauses_like_a_bad_key(api, owner, fault):
    videos = [add_video(api, id=f"video{number:06}") for number in range(3)]
    api.inject(fault, times=None)
    tasks = [submit(owner, video) for video in videos]
    work_off()
    assert (api.count(), hold().cause) == (1, Cause.KEY)
    assert probing.probe()
    api.clear_faults()
    probing.probe()
    work_off()
    assert list(map(ids_of, tasks)) == list(map(true_ids, videos))


def test_an_hour_without_network_fails_no_task(api, owner, travel):
    video = add_video(api)
    api.stop()
    task = submit(owner, video)
    for _ in range(12):
        work_off()
        assert probing.probe()
        travel(minutes=5)
    assert (reloaded(task).failures, hold().cause) == (0, Cause.NETWORK)
    api.start()
    assert probing.probe() is None
    work_off()
    assert ids_of(task) == true_ids(video)


def test_an_outage_of_the_whole_api_costs_no_attempt(api, owner):
    api.inject(Fault.SERVER_ERROR, times=None)
    assert (exported(owner, add_video(api)).failures, hold().cause) == (0, Cause.NETWORK)


@pytest.mark.parametrize("videos", [1, 4])
@pytest.mark.parametrize("fault", [Fault.PROCESSING_FAILURE, Fault.SERVER_ERROR])
@pytest.mark.parametrize("down", [["commentThreads", "comments"], ["comments"]], ids="+".join)
def test_an_outage_of_comments_alone_costs_no_attempt(api, owner, travel, down, fault, videos):
    videos = [add_video(api, 3, f"video{n:06}", replies=lambda _: 9) for n in range(videos)]
    for resource in down:
        api.inject(fault, resource, times=None)
    tasks = [submit(owner, video) for video in videos]
    for _ in range(MOST_FAILURES + 1):
        work_off()
        travel(minutes=15)
        assert probing.probe()
    assert {(task.status, task.failures) for task in map(reloaded, tasks)} == {(Status.WAITING, 0)}
    assert hold().cause == Cause.COMMENTS

    api.clear_faults()
    assert probing.probe() is None
    work_off()
    assert list(map(ids_of, tasks)) == list(map(true_ids, videos))


def test_a_day_without_comments_spends_little_quota_on_probes(api, owner, travel):
    api.inject(Fault.PROCESSING_FAILURE, "commentThreads", times=None)
    exported(owner, add_video(api))
    end = clock.now() + timedelta(days=1)
    while clock.now() < end:
        travel(to=peek().control.fetch_pause_until)
        probing.probe()
    assert api.count() < 400


def test_one_broken_video_does_not_pause_the_others(api, owner, friend):
    broken, sound = add_video(api, id="brokenVideo"), add_video(api)
    api.inject(Fault.PROCESSING_FAILURE, times=None, when=asks_for(videoId=broken.id))
    task = submit(owner, broken)
    assert ids_of(exported(friend, sound)) == true_ids(sound)
    assert (reloaded(task).failures, hold()) == (1, None)


@pytest.mark.skipif(connection.vendor != "sqlite", reason="only SQLite can be given a size")
def test_a_full_database_pauses_the_queue_and_keeps_the_checkpoint(api, owner):
    task = submit(owner, video := add_video(api, 2000, replies=lambda _: 0))
    with connection.cursor() as cursor:
        cursor.execute("VACUUM")
        [pages] = cursor.execute("PRAGMA page_count").fetchone()
        cursor.execute(f"PRAGMA max_page_count = {pages + 100}")  # Until the connection closes.
    work_off()
    task = reloaded(task)
    assert (task.status, task.failures, hold().cause) == (Status.WAITING, 0, Cause.DISK)
    assert 0 < task.snapshot.row_count < 2000
    assert claim() is None

    probing.probe()
    work_off()
    assert ids_of(task) == true_ids(video)


def test_a_file_that_is_too_large_for_the_disk_does_not_hold_up_the_rest(
    api, owner, travel, monkeypatch
):
    def fill_the_disk(export, out):
        raise OSError(errno.ENOSPC, "No space left on device")

    large, small = add_video(api, id="largeVideo1"), add_video(api)
    with monkeypatch.context() as patch:
        patch.setattr(csv, "write", fill_the_disk)
        stuck, behind = submit(owner, large, format="csv"), submit(owner, small)
        for _ in range(3):
            work_off()
            probing.probe()
    assert ids_of(behind) == true_ids(small)
    assert (reloaded(stuck).reason, reloaded(stuck).failures, hold()) == (Reason.NO_ROOM, 0, None)

    pauses.resume()
    work_off()
    assert reloaded(stuck).row_count == large.comment_count


def test_one_videos_replies_are_no_outage_even_on_a_new_site(api, owner):
    video = add_video(api, 3, replies=lambda _: 9)
    for thread in video.truth():
        api.inject(Fault.SERVER_ERROR, times=None, when=asks_for(parentId=thread.comment.id))
    assert (exported(owner, video).failures, hold()) == (1, None)


def test_broken_videos_alone_do_not_keep_the_queue_paused(api, owner, travel):
    videos = [add_video(api, id=f"video{number:06}") for number in range(2)]
    for video in videos:
        api.inject(Fault.PROCESSING_FAILURE, times=None, when=asks_for(videoId=video.id))
    tasks = [submit(owner, video) for video in videos]
    work_off()
    assert hold().cause == Cause.COMMENTS
    for _ in range(40):
        if hold():
            travel(to=peek().control.fetch_pause_until)
            probing.probe()
        else:
            travel(seconds=45)
        work_off()
    assert (hold(), {reloaded(task).status for task in tasks}) == (None, {Status.FAILED})
