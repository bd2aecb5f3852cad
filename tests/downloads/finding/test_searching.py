"""A search as a source, against the stand-in."""

from datetime import timedelta

import pytest

from downloads import limits, queue
from downloads.demo.standin import FakeVideo
from downloads.demo.standin.messages import error_response
from downloads.links import Kind, Link
from downloads.models import Purpose, Status
from downloads.reasons import Reason
from tests.downloads.finding.steps import (
    MARCH,
    PERIOD,
    QUERY,
    SEARCH,
    add_topic,
    ask,
    fetched,
    ids,
    listed,
    on_topic,
    searches,
    videos_of,
)
from tests.helpers import reloaded, rows_of, run_one_slice, work_off
from tests.standin import Fault


def test_a_topic_of_1800_videos_over_six_months_is_listed_whole_in_70_calls(api, owner):
    videos = add_topic(api, 1800)
    listing = listed(owner, most_videos=2000, **PERIOD)
    assert (listing.status, listing.reason, sorted(videos_of(listing))) == (
        "SUCCESS",
        "",
        ids(videos),
    )
    assert api.count("search") <= 70
    assert (api.count("commentThreads"), api.count("videos"), listing.units) == (0, 36, 36)


def test_it_sends_every_parameter_and_takes_200_unless_told(api, owner):
    add_topic(api, 260)
    hints = {"search_order": "viewCount", "search_language": "zh-Hans", "region": "TW"}
    listing = listed(owner, **PERIOD, **hints)
    assert searches(api)[0] == {
        "part": "snippet",
        "type": "video",
        "maxResults": "50",
        "safeSearch": "none",
        "q": QUERY,
        "order": "viewCount",
        "relevanceLanguage": "zh-Hans",
        "regionCode": "TW",
        "publishedAfter": "2025-03-01T00:00:00Z",
        "publishedBefore": "2025-09-01T00:00:01Z",
    }
    assert (len(set(videos_of(listing))), listing.searches[QUERY].stopped_at_most) == (200, True)


def test_both_ends_are_in_the_period_and_the_next_seconds_are_not(api, owner):
    start, end, second = *PERIOD.values(), timedelta(seconds=1)
    videos = [on_topic(n, t) for n, t in enumerate([start - second, start, end, end + second])]
    api.add(*videos)
    assert sorted(videos_of(listed(owner, **PERIOD))) == ids(videos[1:3])


def test_it_can_be_fetched_at_once_and_beside_other_links(api, owner):
    videos, other = add_topic(api, 3), FakeVideo("otherVideo1", 1, replies=lambda index: 0)
    api.add(other, FakeVideo("notAskedFor"))
    batch = fetched(owner, [SEARCH, Link(Kind.VIDEO, other.id), Link(Kind.VIDEO, videos[0].id)])
    assert sorted(row["video_id"] for row in rows_of(batch)) == [other.id, *ids(videos)]
    assert (batch.reason, batch.name) == ("", "heat pump and 2 more")


@pytest.mark.parametrize(
    ("fault", "after", "times"),
    [
        (Fault.EMPTY_PAGE, 0, 2),
        (Fault.EMPTY_PAGE, 3, 1),  # After a short page.
        (Fault.EMPTY_LIST, 0, 1),
        (Fault.GAP_PAGE, 1, 2),
        (Fault.GAP_PAGE, 1, 3),
        (Fault.SELF_TOKEN, 1, 1),
        (Fault.DUPLICATES, 1, 1),
        (Fault.INVALID_TOKEN, 1, 1),
        (Fault.SERVER_ERROR, 1, 1),
    ],
)
def test_a_spoiled_page_loses_no_video(api, owner, fault, after, times):
    videos = add_topic(api, 230)
    api.inject(fault, "search", after=after, times=times)
    listing = listed(owner, most_videos=300)
    assert (listing.reason, sorted(videos_of(listing))) == ("", ids(videos))


@pytest.mark.parametrize("fault", [Fault.INVALID_TOKEN, Fault.SELF_TOKEN])
def test_tokens_that_lead_nowhere_leave_it_partial_and_a_retry_ends_it(api, owner, fault):
    videos = add_topic(api, 130)
    api.inject(fault, "search", times=None)
    listing = listed(owner)
    assert (listing.is_partial, listing.unread_lists) == (True, [[SEARCH.url, Reason.LIST_CUT]])
    api.clear_faults()
    queue.retry(listing)
    work_off()
    assert (reloaded(listing).is_partial, sorted(videos_of(listing))) == (False, ids(videos))


def test_a_region_that_youtube_refuses_fails_after_one_call(api, owner):
    api.inject(error_response(400, "invalidRegionCode", "Not a region."), "search", times=None)
    listing = listed(owner, region="AQ")
    assert (listing.status, listing.reason) == (Status.FAILED, Reason.SEARCH_REFUSED)
    assert (api.count(), queue.may_retry(listing)) == (1, False)


def test_searches_that_fill_a_batch_stop_there_and_say_so(api, owner, monkeypatch):
    monkeypatch.setattr(limits, "VIDEOS_PER_BATCH", 60)
    add_topic(api, 40)
    api.add(*(on_topic(n, MARCH, title="Boiler") for n in range(100, 140)))
    others = [Link(Kind.SEARCH, "boiler"), Link(Kind.SEARCH, "stove")]
    listing = listed(owner, [SEARCH, *others])
    assert (len(videos_of(listing)), api.count("search")) == (60, 2)
    assert listing.unread_lists == [[each.url, Reason.TOO_MANY_VIDEOS] for each in others]


def test_every_slice_keeps_what_its_one_call_brought(api, owner, settings):
    videos = add_topic(api, 620)
    listed(owner, most_videos=999)
    unbroken, settings.QUEUE_SLICE_SECONDS = api.count(), 0
    listing = ask(owner, most_videos=1000, purpose=Purpose.LIST)
    while listing.is_unfinished:
        before, listing = api.count(), run_one_slice()
        assert api.count() - before <= 1
    assert (sorted(videos_of(listing)), api.count()) == (ids(videos), 2 * unbroken)


def test_a_list_goes_before_its_owners_fetches(api, owner):
    ask(owner, [Link(Kind.VIDEO, add_topic(api, 1)[0].id)])
    listing = ask(owner, purpose=Purpose.LIST)
    assert run_one_slice() == listing
