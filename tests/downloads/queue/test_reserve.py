"""Units are counted, and the last fifth of the day's is kept for those who spent little."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection

from downloads import clock
from downloads.models import QuotaUse, Status
from downloads.queue import Cause, locked, progress, quota
from downloads.slices import probing
from tests.helpers import add_video, exported, ids_of, reloaded, submit, true_ids, work_off

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("morning")]


def spend(user, units):
    with locked() as queue:
        quota.record_units(user.pk, units, queue.now)


def work_off_in_a_thread(_):
    work_off()
    connection.close()


@pytest.fixture
def huge(api, settings):
    settings.DAILY_QUOTA = 100
    return add_video(api, 11_000, id="hugeVideo01", replies=lambda _: 0)


def test_it_is_kept_for_those_who_spent_little(api, owner, friend, huge):
    small = add_video(api, 150, replies=lambda _: 0)
    exported(friend, add_video(api, 1, id="tinyVideo01"))
    heavy = exported(owner, huge)
    assert progress.progress_of(heavy).pause.cause == Cause.RESERVE
    assert 80 <= quota.spent_today(clock.now()) <= 82
    assert ids_of(exported(friend, small)) == true_ids(small)


@pytest.mark.parametrize("slots", [1, 4])
@pytest.mark.parametrize(("threads", "replies"), [(600, 6), (8, 4000)])
def test_replies_overshoot_it_by_under_100_units(
    api, owner, friend, settings, slots, threads, replies
):
    settings.QUEUE_CONCURRENCY = slots
    exported(friend, add_video(api, 1))
    spend(owner, 7900)
    for number in range(slots):
        submit(owner, add_video(api, threads, f"video{number:06}", replies=lambda _: replies))
    with ThreadPoolExecutor(slots) as pool:
        list(pool.map(work_off_in_a_thread, range(slots)))
    assert 8000 <= quota.spent_today(clock.now()) == 7900 + api.count() < 8100


def test_a_fetch_that_it_stops_in_the_middle_of_a_page_ends_whole(api, owner, friend, travel):
    exported(friend, add_video(api, 0, id="tinyVideo01"))
    spend(owner, 7990)
    video = add_video(api, 150, replies=lambda _: 6)
    task = exported(owner, video)
    assert (task.failures, progress.progress_of(task).pause.cause) == (0, Cause.RESERVE)
    travel(days=1)
    work_off()
    assert ids_of(task) == true_ids(video)
    assert api.count("comments") == 150


def test_it_is_released_in_the_hour_before_the_reset(api, owner, friend, huge, travel):
    exported(friend, add_video(api, 1))
    heavy = exported(owner, huge)
    assert progress.progress_of(heavy).pause.until == clock.next_reset(clock.now()) - timedelta(
        hours=1
    )
    travel(to=progress.progress_of(heavy).pause.until)
    work_off()
    assert reloaded(heavy).status == Status.SUCCESS


def test_someone_who_has_been_alone_for_a_week_may_spend_it(api, owner, friend, huge, travel):
    exported(friend, add_video(api, 1))
    travel(days=7, minutes=1)
    assert exported(owner, huge).status == Status.SUCCESS


def test_units_stay_spent_when_their_account_is_deleted(owner, friend):
    spend(owner, 30), spend(friend, 12)
    owner.delete(), friend.delete()
    probing.probe()
    assert QuotaUse.objects.count() == 2
    assert quota.spent_today(clock.now()) == 42
