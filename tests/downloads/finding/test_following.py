"""A refresh or a watch of a search adds what is new, and drops nothing."""

from dataclasses import replace

import pytest

from downloads import actions, clock, queue
from downloads.demo.standin import FakeChannel
from downloads.housekeeping.expiry import expire_tasks
from downloads.links import Kind, Link
from tests.downloads.finding.steps import (
    PERIOD,
    QUERY,
    SEARCH,
    add_topic,
    chosen_from,
    fetched,
    ids,
    listed,
    on_topic,
    videos_of,
)
from tests.downloads.refreshing.steps import checked
from tests.helpers import reloaded, work_off


def refreshed(download):
    new = queue.refresh(download).download
    work_off()
    return reloaded(new)


def watched(watch):
    return sorted(reloaded(watch).videos.values_list("video__youtube_id", flat=True))


@pytest.fixture
def time_passes(api, travel):
    """The first video leaves the results, and a new one is published."""

    def time_passes(videos):
        travel(days=3)
        api.add(replace(videos[0], title="Renamed"), new := on_topic(999, clock.now()))
        travel(hours=1)
        return new

    return time_passes


def test_a_refresh_adds_the_new_and_keeps_the_choice(api, owner, time_passes):
    videos = add_topic(api, 4)
    first = chosen_from(listed(owner), without=[videos[1].id])
    new = time_passes(videos)
    second = refreshed(first)
    assert videos_of(second) == [*videos_of(first), new.id]
    assert (second.unticked, second.ranks[new.id], api.count("search")) == ([videos[1].id], 5, 2)
    assert videos_of(refreshed(second)) == videos_of(second)
    assert len(reloaded(first).searches[QUERY].runs) == 1


def test_it_adds_no_older_video_that_has_risen_in_the_ranking(api, owner, travel):
    videos = add_topic(api, 6)
    first = fetched(owner, most_videos=3)
    api.add(*(replace(each, relevance=-1) for each in videos if each.id not in videos_of(first)))
    travel(days=3)
    assert videos_of(refreshed(first)) == videos_of(first)


def test_a_period_that_was_over_is_not_searched_again(api, owner):
    videos = add_topic(api, 3)
    assert sorted(videos_of(refreshed(fetched(owner, **PERIOD)))) == ids(videos)
    assert api.count("search") == 1


def test_asking_again_with_fresh_goes_on_from_the_last_download(api, owner, time_passes):
    videos = add_topic(api, 3)
    fetched(owner)
    new = time_passes(videos)
    assert sorted(videos_of(fetched(owner, refresh=True))) == ids([*videos, new])
    assert sorted(videos_of(fetched(owner))) == ids([*videos[1:], new])


def test_a_watch_adds_the_new_and_keeps_the_choice(api, owner, time_passes):
    videos = add_topic(api, 4)
    download = chosen_from(listed(owner), without=[videos[1].id])
    watch = actions.watch(owner, download, "day").watch
    work_off()
    new = time_passes(videos)
    assert (checked(watch).outcome, watched(watch)) == ("ok", ids([videos[0], *videos[2:], new]))
    assert queue.watch_like(download) == watch
    assert queue.add_watch(owner, [SEARCH]).is_new


def test_what_was_unticked_of_a_channel_stays_out(api, owner, travel):
    videos = add_topic(api, 3)[::-1]
    api.add(FakeChannel(videos=videos, handle="pumps"))
    first = chosen_from(listed(owner, [Link(Kind.HANDLE, "pumps")]), without=[videos[0].id])
    api.add(FakeChannel(videos=[new := on_topic(9, clock.now()), *videos], handle="pumps"))
    assert videos_of(refreshed(first)) == ids([new, *videos[1:]])


def test_what_was_unticked_of_named_videos_stays_out(api, owner):
    videos = add_topic(api, 3)
    first = chosen_from(
        listed(owner, [Link(Kind.VIDEO, e.id) for e in videos]), only=[videos[2].id]
    )
    assert videos_of(first) == videos_of(refreshed(first)) == [videos[2].id]


def test_a_retry_has_the_chosen_videos_whatever_the_channel_has_by_then(api, owner):
    videos = add_topic(api, 3)[::-1]
    api.add(FakeChannel(videos=videos, handle="pumps"))
    listing = listed(owner, [Link(Kind.HANDLE, "pumps")], newest_videos=3)
    download = queue.fetch_chosen(listing, listing.conditions, only=[videos[2].id]).download
    queue.cancel(download)
    api.add(FakeChannel(videos=[on_topic(9, clock.now()), *videos], handle="pumps"))
    queue.retry(download)
    work_off()
    assert (videos_of(download), api.count("playlistItems")) == ([videos[2].id], 1)


def test_a_new_request_goes_on_from_the_search_and_not_from_the_choice(api, owner):
    videos = add_topic(api, 3)
    chosen_from(listed(owner, **PERIOD), without=[videos[0].id])
    assert sorted(videos_of(fetched(owner, refresh=True, **PERIOD))) == ids(videos)
    assert api.count("search") == 1


def test_after_expiry_the_record_has_no_video_and_a_refresh_searches_anew(api, owner, travel):
    videos = add_topic(api, 3)
    download = fetched(owner, **PERIOD)
    travel(days=30)
    expire_tasks()
    search = reloaded(download).searches[QUERY]
    assert (search.ids, search.times, search.found) == ([], [], 3)
    assert sorted(videos_of(refreshed(reloaded(download)))) == ids(videos)
