"""The clock was a day fast, and is corrected."""

from datetime import timedelta

import pytest
from django.utils import timezone
from django_q.models import Schedule

from downloads import clock, jobs, queue
from downloads.housekeeping.expiry import expire_tasks
from downloads.links import Kind, Link
from downloads.models import Status
from project.jobs.schedules import create_schedules
from project.models import JobLease
from tests.downloads.refreshing.steps import checked, selection_of, tick, unseen, watching
from tests.helpers import add_video, exported, ids_of, reloaded, submit, true_ids, work_off

pytestmark = pytest.mark.slow


@pytest.fixture
def correct(travel, morning):
    travel(days=1)
    return lambda: travel(days=-1)


@pytest.mark.parametrize("is_cancelled", [False, True])
def test_a_killed_workers_lease_holds_no_slot(api, owner, friend, settings, correct, is_cancelled):
    settings.QUEUE_CONCURRENCY = 1
    killed = submit(owner, add_video(api))
    assert queue.claim() == killed
    correct()
    if is_cancelled:
        queue.cancel(killed)
    assert exported(friend, add_video(api, id="testVideo02")).status == Status.SUCCESS
    assert reloaded(killed).status == (Status.CANCEL if is_cancelled else Status.SUCCESS)


@pytest.mark.parametrize("asked", [{}, {"fresh": "on"}], ids=str)
def test_tomorrows_copy_is_not_fresh(owner, video, correct, signed_in, asked):
    old = exported(owner, video)
    correct()
    video.post()
    form = {"links": video.id, "format": "jsonl", **asked}
    task = signed_in(owner).post("/", form, follow=True).context["download"]
    work_off()
    assert ids_of(task) == true_ids(video)
    assert reloaded(old).comments_up_to < reloaded(task).comments_up_to <= clock.now()


def test_a_watch_shows_what_is_new_and_not_what_was_seen(owner, video, correct, signed_in):
    watch = watching(owner, Link(Kind.VIDEO, video.id))
    video.post()
    signed_in(owner).get(checked(watch).get_absolute_url())
    video.post()
    checked(watch)
    correct()
    for _ in range(5):
        video.post()
    assert unseen(checked(watch)) == (1 + 5, 0, 0)
    assert reloaded(watch).digested_until == selection_of(watch).provenance.latest


def test_a_comment_that_was_seen_tomorrow_is_removed_today(owner, video, correct, signed_in):
    watch, seen = watching(owner, Link(Kind.VIDEO, video.id)), video.post()
    signed_in(owner).get(checked(watch).get_absolute_url())
    video.remove(seen.id), checked(watch)
    correct()
    jobs.poll()
    assert unseen(watch) == (0, 0, 1)


def test_its_next_check_is_a_day_away_at_most(owner, video, correct, travel):
    watch = watching(owner, Link(Kind.VIDEO, video.id))
    correct()
    jobs.poll()
    video.post()
    travel(days=1)
    tick()
    assert unseen(watch) == (1, 0, 0)


def test_a_pause_for_tomorrows_quota_ends(api, owner, video, correct):
    api.quota = 0
    task = exported(owner, video)
    api.quota = None
    correct()
    work_off()
    assert ids_of(task) == true_ids(video)


def test_tomorrows_tick_is_no_living_worker(site, correct):
    jobs.poll()
    correct()
    assert not queue.peek().control.poller_is_alive


def test_scheduled_jobs_go_on(site, correct):
    create_schedules()
    tomorrow = timezone.now() + timedelta(days=1)
    Schedule.objects.update(next_run=tomorrow)
    JobLease.objects.create(name="expire_tasks", holder="killed", renewed_at=tomorrow)
    jobs.poll()
    correct()
    jobs.poll()
    assert not Schedule.objects.filter(next_run__gt=timezone.now()).exists()
    assert "tasks" in expire_tasks()
