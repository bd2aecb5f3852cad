import pytest

from downloads import queue
from downloads.demo.standin import FakeChannel
from downloads.links import find_links
from downloads.models import Status
from tests.downloads.api.conftest import Script
from tests.downloads.queue.batches import CHANNEL_ID, make_videos, submit_batch, video_ids
from tests.downloads.refreshing.steps import checked, watching
from tests.helpers import reloaded, work_off

VIDEOS = make_videos(5)
IDS = [each.id for each in VIDEOS]
TABS = {"shorts": IDS[1:3], "streams": IDS[4:], "videos": IDS}


@pytest.fixture(autouse=True)
def channel(api, morning):
    tabs = {"shorts": VIDEOS[1:3], "streams": VIDEOS[4:]}
    api.add(FakeChannel(CHANNEL_ID, VIDEOS, title="Soups", handle="soup", username="old", **tabs))


def links(*paths):
    return find_links("\n".join(f"youtube.com/{each}" for each in paths)).links


@pytest.mark.parametrize("page", ["@soup", f"channel/{CHANNEL_ID}", "user/old"])
def test_each_tab_is_a_request_of_its_own(owner, page):
    batches = [submit_batch(owner, links(f"{page}/{tab}")) for tab in TABS]
    work_off()
    batches = list(map(reloaded, batches))
    assert list(map(video_ids, batches)) == list(TABS.values())
    assert [each.name for each in batches] == ["Soups · Shorts", "Soups · Live streams", "Soups"]
    assert not any(each.is_partial or each.videos_not_listed for each in batches)


def test_two_tabs_in_one_request_are_both_read(owner):
    batch = submit_batch(owner, links("@soup/shorts", "@Soup/streams", "@SOUP/shorts"))
    work_off()
    assert video_ids(batch) == TABS["shorts"] + TABS["streams"]


def test_a_tab_that_the_channel_lacks_is_empty(api, owner):
    api.add(FakeChannel("UC" + "y" * 22, VIDEOS, handle="stew"))
    batch = submit_batch(owner, links("@stew/shorts"))
    work_off()
    assert (reloaded(batch).status, video_ids(batch)) == (Status.SUCCESS, [])


def test_a_refresh_and_a_watch_keep_to_the_tab(owner):
    batch = submit_batch(owner, links("@soup/shorts"))
    work_off()
    again = queue.refresh(reloaded(batch)).download
    whole, watch = (watching(owner, *links(each)) for each in ("@soup", "@soup/shorts"))
    assert video_ids(again) == video_ids(checked(watch).task) == TABS["shorts"]
    assert video_ids(whole.task) == IDS


def test_the_api_names_the_tab(owner):
    script = Script(owner)
    made = script.submit("youtube.com/@soup/streams")
    work_off()
    done = script.get(made["url"])
    assert done["links"] == ["https://www.youtube.com/@soup/streams"]
    assert done["row_count"] == VIDEOS[4].comment_count


@pytest.mark.parametrize("tab", TABS)
def test_the_page_says_what_a_whole_channel_includes(owner, signed_in, tab):
    batch = submit_batch(owner, links(f"@soup/{tab}"))
    page = signed_in(owner).get(batch.get_absolute_url()).text
    assert ("includes its Shorts and live streams" in page) == (tab == "videos")
