"""Lists with more videos than a batch may have."""

import pytest

from downloads import limits, queue
from downloads.demo.standin import FakeChannel, FakePlaylist
from downloads.links import Kind, Link
from downloads.models.video_scope import VideoScope
from downloads.reasons import Reason
from downloads.youtube.client import Client
from tests.downloads.comments.pages import visit
from tests.downloads.queue.batches import PLAYLIST, make_videos, submit_batch
from tests.downloads.refreshing.steps import CHANNEL, checked, watching
from tests.helpers import reloaded, run_one_slice, work_off


@pytest.fixture(autouse=True)
def room_for_three(monkeypatch):
    monkeypatch.setattr(limits, "VIDEOS_PER_BATCH", 3)


def followed(watch):
    tasks = watch.task.tasks.exclude(reason=Reason.NOT_LISTED)
    return set(tasks.values_list("video__youtube_id", flat=True))


def ids(videos):
    return {each.id for each in videos}


def test_a_channel_that_outgrows_it_goes_on_with_its_newest(api, owner, signed_in):
    videos = make_videos(120)
    api.add(FakeChannel(videos=videos[1:4], handle=CHANNEL.value))
    watch = watching(owner)
    api.add(FakeChannel(videos=videos, handle=CHANNEL.value))
    api.requests.clear()

    watch = checked(watch)

    assert (followed(watch), watch.task.reason) == (ids(videos[:3]), "list_too_long")
    assert [each.resource for each in api.requests].count("playlistItems") == 1
    assert "only the newest 5,000" in visit(signed_in(owner), "/watches/")
    api.add(FakeChannel(videos=videos[:3], handle=CHANNEL.value))
    assert checked(watch).task.reason == ""


def test_a_playlist_has_its_newest_anywhere(api, owner):
    videos = make_videos(60)
    api.add(FakePlaylist(PLAYLIST.value, [videos[1], *videos[:1:-1], videos[0]]))
    assert followed(watching(owner, PLAYLIST)) == ids(videos[:3])


def test_lists_that_are_too_long_together_keep_the_named_and_the_newest(api, owner, settings):
    settings.QUEUE_SLICE_SECONDS = 0
    videos = make_videos(6)
    api.add(FakeChannel(videos=videos[0:5:2], handle=CHANNEL.value), videos[5])
    api.add(FakePlaylist(PLAYLIST.value, [videos[3], videos[1]]))
    watch = queue.add_watch(owner, [CHANNEL, PLAYLIST, Link(Kind.VIDEO, videos[5].id)]).watch
    work_off()
    assert followed(watch) == ids([*videos[:2], videos[5]])
    assert reloaded(watch).task.reason == "list_too_long"


def test_a_download_is_refused_by_the_count_on_its_first_page(api, owner, monkeypatch):
    monkeypatch.setattr(limits, "VIDEOS_PER_BATCH", 110)
    api.add(FakeChannel(videos=make_videos(120), handle=CHANNEL.value))
    submit_batch(owner, [CHANNEL])
    assert (run_one_slice().reason, api.count("playlistItems")) == (Reason.TOO_MANY_VIDEOS, 1)


def test_videos_that_are_counted_but_hidden_do_not_pass_the_limit(api, owner, monkeypatch):
    monkeypatch.setattr(limits, "VIDEOS_PER_BATCH", 60)
    api.add(FakeChannel(videos=make_videos(60), handle=CHANNEL.value))
    page_of = Client.playlist_page
    monkeypatch.setattr(Client, "playlist_page", lambda *asked: page_of(*asked)._replace(total=62))
    batch = submit_batch(owner, [CHANNEL])
    run_one_slice()
    assert (reloaded(batch).reason, batch.tasks.count()) == ("", 60)


def test_the_newest_of_a_long_list_can_be_downloaded(api, owner):
    api.add(FakeChannel(videos=make_videos(120), handle=CHANNEL.value))
    batch = submit_batch(owner, [CHANNEL], video_scope=VideoScope(newest_videos=2))
    run_one_slice()
    assert (reloaded(batch).reason, batch.tasks.count()) == ("", 2)
