"""Quota, a bad key and a dead network only delay a task."""

from datetime import UTC, datetime, timedelta

import pytest

from downloads import clock, progress
from downloads.models import QuotaUse, Status
from downloads.queue import holds, pauses, probing, quota
from downloads.queue.claim import claim
from downloads.queue.holds import Cause
from downloads.queue.lock import locked, peek
from downloads.queue.submit import submit_stored
from downloads.reasons import Reason
from downloads.youtube.standin import Fault
from tests.helpers import add_video, exported, ids_of, reloaded, submit, true_ids, work_off

PACIFIC_MORNING = datetime(2027, 1, 12, 17, tzinfo=UTC)


@pytest.fixture(autouse=True)
def morning(site, travel):
    travel(to=PACIFIC_MORNING)


def hold():
    return holds.on_everyone(peek())


def spend(user, units):
    with locked() as queue:
        quota.record(user.pk, units, queue.now)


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
    travel(to=clock.next_reset(PACIFIC_MORNING) + timedelta(seconds=5))
    api.quota = 0
    exported(owner, add_video(api))
    assert hold().until - clock.now() < timedelta(minutes=5)


def test_stored_comments_are_still_written_while_quota_is_out(api, owner, friend):
    stored = add_video(api, id="storedVideo")
    exported(owner, stored)
    api.quota = 3
    paused = exported(owner, add_video(api, 900, replies=lambda _: 0))
    so_far = submit_stored(owner, paused, paused.conditions)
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
            assert progress.of(reloaded(task)).estimate.days_left == 9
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


class TestTheLastFifth:
    @pytest.fixture
    def huge(self, api, settings):
        settings.DAILY_QUOTA = 100
        return add_video(api, 11_000, id="hugeVideo01", replies=lambda _: 0)

    def test_it_is_kept_for_those_who_spent_little(self, api, owner, friend, huge):
        small = add_video(api, 150, replies=lambda _: 0)
        exported(friend, add_video(api, 1, id="tinyVideo01"))
        heavy = exported(owner, huge)
        assert progress.of(heavy).hold.cause == Cause.RESERVE
        assert 80 <= quota.spent_today(clock.now()) <= 82
        assert ids_of(exported(friend, small)) == true_ids(small)

    def test_it_is_released_in_the_hour_before_the_reset(self, api, owner, friend, huge, travel):
        exported(friend, add_video(api, 1))
        heavy = exported(owner, huge)
        assert progress.of(heavy).hold.until == clock.next_reset(clock.now()) - timedelta(hours=1)
        travel(to=progress.of(heavy).hold.until)
        work_off()
        assert reloaded(heavy).status == Status.SUCCESS

    def test_someone_who_has_been_alone_for_a_week_may_spend_it(
        self, api, owner, friend, huge, travel
    ):
        exported(friend, add_video(api, 1))
        travel(days=7, minutes=1)
        assert exported(owner, huge).status == Status.SUCCESS


def test_units_stay_spent_when_their_account_is_deleted(owner, friend):
    spend(owner, 30), spend(friend, 12)
    owner.delete(), friend.delete()
    probing.probe()
    assert QuotaUse.objects.count() == 2
    assert quota.spent_today(clock.now()) == 42
