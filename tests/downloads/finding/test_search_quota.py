"""Searches have a quota of their own."""

import pytest

from downloads import clock, queue
from downloads.links import Kind, Link
from downloads.models import Purpose, QuotaUse, Status
from downloads.reasons import Reason
from tests.downloads.commands import run
from tests.downloads.files.steps import member
from tests.downloads.finding.steps import (
    SEARCH,
    add_topic,
    ask,
    chosen_from,
    fetched,
    ids,
    listed,
    videos_of,
)
from tests.helpers import add_video, exported, reloaded, work_off
from tests.standin import Fault


def pause_of(download):
    return queue.pause_on_task(reloaded(download), queue.peek())


def searches_by(*people):
    return [QuotaUse.objects.get(user=each).searches for each in people]


def test_they_are_counted_apart_and_shown_to_staff(api, owner, staff, signed_in):
    add_topic(api, 120)
    listed(owner)
    use = QuotaUse.objects.get()
    assert (use.searches, use.units) == (api.count("search"), api.count("videos")) == (3, 3)
    assert "Searches today: 3 / 100" in signed_in(staff).get("/admin/downloads/downloadtask/").text
    assert "owner, 3" in run("queue", "status").said.partition("Searches:")[2]


@pytest.mark.parametrize("fault", [Fault.SEARCHES_ENDED, Fault.QUOTA_EXCEEDED, Fault.DAILY_LIMIT])
def test_their_end_pauses_no_fetch(api, owner, fault):
    api.inject(fault, "search", times=None)
    listing = listed(owner)
    assert (listing.status, pause_of(listing).cause) == (Status.WAITING, queue.Cause.SEARCHES)
    assert queue.pause_on_everyone(queue.peek()) is None
    assert exported(owner, add_video(api)).status == Status.SUCCESS
    assert api.count("search") == 1
    assert "searches" in queue.Overview().why_each_waits([listing.pk])[listing.pk]


@pytest.mark.parametrize(("tokens_last", "calls_again"), [(True, 0), (False, 3)])
def test_it_goes_on_the_next_day_from_where_it_stopped(
    api, owner, travel, tokens_last, calls_again
):
    videos, api.searches = add_topic(api, 300), 2
    listing = listed(owner, most_videos=400)
    assert (len(videos_of(listing)), pause_of(listing).until) == (98, clock.next_reset(clock.now()))
    if not tokens_last:
        api.expire_tokens()
    api.searches = 100
    travel(days=1)
    work_off()
    assert (reloaded(listing).status, sorted(videos_of(listing))) == (Status.SUCCESS, ids(videos))
    assert 100 - api.searches == 5 + calls_again


def test_what_is_found_meanwhile_can_be_fetched_and_is_partial(api, owner):
    add_topic(api, 300)
    api.searches = 1
    listing = listed(owner)
    batch = chosen_from(listing, only=videos_of(listing)[:2])
    assert (batch.is_partial, batch.row_count) == (True, 2)
    assert batch.unread_lists == [[SEARCH.url, Reason.CHOSEN_EARLY]]


def test_an_early_choice_is_not_widened_and_does_not_stand_in_for_a_later_one(api, owner):
    videos, api.searches = add_topic(api, 60), 1
    listing = listed(owner)
    early, api.searches = chosen_from(listing, "zip"), 100
    assert "not read to its end" in member(early, "README.md")
    assert not queue.may_retry(early)
    queue.resume()
    work_off()
    assert (len(videos_of(early)), sorted(videos_of(chosen_from(listing, "zip")))) == (
        49,
        ids(videos),
    )


def test_a_download_fetches_what_it_has_found_while_it_waits(api, owner, travel):
    videos, api.searches = add_topic(api, 60), 1
    batch = fetched(owner)
    assert (batch.tasks.filter(status=Status.SUCCESS).count(), api.count("videos")) == (49, 1)
    assert pause_of(batch).cause == queue.Cause.SEARCHES
    api.searches = 100
    travel(days=1)
    work_off()
    assert (reloaded(batch).reason, sorted(videos_of(batch))) == ("", ids(videos))
    assert api.count("commentThreads") == 60


def test_resuming_the_queue_ends_the_wait(api, owner):
    add_topic(api, 3)
    api.searches = 0
    listing, api.searches = listed(owner), 100
    queue.resume()
    work_off()
    assert len(videos_of(listing)) == 3


def test_two_people_take_turns_and_leave_the_reserve_to_a_third(
    api, owner, friend, outsider, settings
):
    settings.DAILY_SEARCHES = 25
    add_topic(api, 700)
    waiting = [ask(each, purpose=Purpose.LIST, most_videos=900) for each in (owner, friend)]
    work_off()
    assert searches_by(owner, friend) == [10, 10]
    assert {pause_of(each).until for each in waiting} == {queue.Overview().searching.release_time}
    assert listed(outsider, most_videos=60).status == Status.SUCCESS


def test_someone_alone_is_stopped_only_by_youtube(api, owner, settings):
    settings.DAILY_SEARCHES = 1
    add_topic(api, 120)
    assert len(videos_of(listed(owner))) == 120


def test_a_watch_keeps_to_its_share_and_still_checks_its_videos(api, owner, settings):
    settings.DAILY_SEARCHES = 2
    add_topic(api, 60)
    named = Link(Kind.VIDEO, add_video(api).id)
    watch = queue.add_watch(owner, [SEARCH, named]).watch
    work_off()
    watch = reloaded(watch)
    assert (api.count("search"), watch.videos.count(), watch.outcome) == (1, 50, "partial")
    assert watch.task.unread_lists == [[SEARCH.url, Reason.SEARCHES_ENDED]]
