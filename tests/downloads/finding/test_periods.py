"""A period and the kinds of video narrow channels, playlists and lists."""

from datetime import timedelta

import pytest

from downloads import actions, limits, own_downloads
from downloads.demo.standin import FakeChannel, FakePlaylist
from downloads.links import Kind, Link
from downloads.reasons import Reason
from downloads.refusals import Refused
from downloads.slices.sources import playlists
from tests.downloads.finding.steps import MARCH, SEARCH, fetched, ids, listed, on_topic, videos_of
from tests.downloads.queue.batches import CHANNEL_ID, PLAYLIST, links_to

CHANNEL = Link(Kind.CHANNEL, CHANNEL_ID)


def hourly(count):
    """The newest first."""
    return [on_topic(n, MARCH - timedelta(hours=n)) for n in range(count)]


def period(newest, oldest):
    return {"published_before": newest.published_at, "published_after": oldest.published_at}


def test_a_period_of_a_channel_past_the_limit_is_read_no_further_back_than_needed(api, owner):
    videos = hourly(limits.VIDEOS_PER_BATCH + 1000)
    api.add(FakeChannel(CHANNEL_ID, videos))
    assert listed(owner, [CHANNEL]).reason == Reason.TOO_MANY_VIDEOS
    listing = listed(owner, [CHANNEL], **period(videos[1500], videos[1530]))
    assert (videos_of(listing), listing.reason) == (ids(videos[1500:1531]), "")
    assert api.count("playlistItems") == 1 + 31


def test_one_old_video_out_of_its_place_does_not_end_the_reading(api, owner):
    videos = hourly(120)
    api.add(FakeChannel(CHANNEL_ID, [*videos[:49], videos[119], *videos[49:119]]))
    assert videos_of(listed(owner, [CHANNEL], **period(videos[0], videos[70]))) == ids(videos[:71])


def test_a_period_past_what_youtube_lists_of_a_channel_is_partial(api, owner, monkeypatch):
    monkeypatch.setattr(playlists, "MOST_UPLOADS", 100)
    videos = hourly(130)
    api.add(FakeChannel(CHANNEL_ID, videos[:100]))
    listing = listed(owner, [CHANNEL], **period(videos[90], videos[120]))
    assert (len(videos_of(listing)), listing.unread_lists) == (10, [[CHANNEL.url, Reason.LIST_CUT]])


def test_a_playlist_in_any_order_is_read_to_its_end(api, owner):
    videos = hourly(120)
    api.add(FakePlaylist(PLAYLIST.value, videos[::-1]))
    batch = fetched(owner, [PLAYLIST], **period(videos[2], videos[4]))
    assert (videos_of(batch), batch.reason) == (ids(videos[4:1:-1]), "")


def test_the_newest_are_those_of_the_period(api, owner):
    videos = hourly(120)
    api.add(FakeChannel(CHANNEL_ID, videos))
    listing = listed(owner, [CHANNEL], newest_videos=2, **period(videos[60], videos[110]))
    assert (videos_of(listing), api.count("playlistItems")) == (ids(videos[60:62]), 2)


def test_a_list_of_links_is_narrowed_and_an_unknown_video_is_still_missed(api, owner):
    videos = hourly(6)
    links = [*links_to(api, videos), Link(Kind.VIDEO, "noSuchVideo")]
    batch = fetched(owner, links, **period(videos[1], videos[2]))
    assert (videos_of(batch), batch.is_partial) == ([*ids(videos[1:3]), "noSuchVideo"], True)


@pytest.mark.parametrize(
    ("scope", "places"),
    [
        ({"video_kinds": ("videos",)}, [0, 3, 5]),
        ({"video_kinds": ("shorts",)}, [1, 4]),
        ({"video_kinds": ("videos", "streams")}, [0, 2, 3, 5]),
        ({"video_kinds": ("videos", "shorts"), "newest_videos": 3}, [0, 1, 3]),
    ],
)
def test_the_kinds_of_a_channels_videos(api, owner, settings, scope, places):
    settings.QUEUE_SLICE_SECONDS = 0
    videos = hourly(6)
    api.add(FakeChannel(CHANNEL_ID, videos, shorts=[videos[1], videos[4]], streams=[videos[2]]))
    assert videos_of(listed(owner, [CHANNEL], **scope)) == [videos[each].id for each in places]


def test_a_kind_that_a_channel_lacks_is_no_gap(api, owner):
    api.add(FakeChannel(CHANNEL_ID, videos := hourly(2), shorts=videos))
    listing = listed(owner, [CHANNEL], video_kinds=("videos", "shorts"))
    assert (videos_of(listing), listing.reason) == (ids(videos), "")


@pytest.mark.parametrize(
    ("link", "scope", "code"),
    [
        (CHANNEL, {"most_videos": 5}, "needs_a_search"),
        (PLAYLIST, {"region": "DE"}, "needs_a_search"),
        (SEARCH, {"newest_videos": 2}, "needs_a_channel"),
        (SEARCH, {"video_kinds": ("shorts",)}, "needs_a_channel"),
    ],
)
def test_an_option_that_would_be_ignored_is_refused(owner, link, scope, code):
    with pytest.raises(Refused) as refusal:
        listed(owner, [link], **scope)
    assert refusal.value.code == code


@pytest.mark.parametrize("make", [listed, fetched])
def test_one_video_by_itself_is_in_every_period(api, owner, make):
    videos = hourly(3)
    download = make(owner, links_to(api, videos[:1]), **period(videos[1], videos[2]))
    assert videos_of(download) == ids(videos[:1])


def test_another_period_has_a_row_and_a_name_of_its_own(api, owner):
    videos = hourly(3)
    api.add(*videos)
    actions.rename(owner, listed(owner, **period(videos[0], videos[1])), "Spring")
    assert listed(owner, **period(videos[1], videos[2])).name == SEARCH.value
    assert len(own_downloads.recent_rows(owner, 5)) == 2
