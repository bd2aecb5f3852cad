import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.utils import translation

from downloads import queue
from downloads.demo.standin import FakeChannel, FakePlaylist
from downloads.exports.names import download_name
from downloads.housekeeping.expiry import expire_tasks
from downloads.links import Kind, Link
from downloads.models.excerpt import Part
from project.server import shutdown
from tests.downloads.queue.batches import CHANNEL_ID, PLAYLIST, links_to, make_videos, submit_batch
from tests.downloads.refreshing.steps import checked
from tests.helpers import all_batches, reloaded, work_off

CHANNEL = Link(Kind.CHANNEL, CHANNEL_ID)


@pytest.fixture
def links(api, morning):
    videos = make_videos(3)
    api.add(FakeChannel(CHANNEL_ID, videos, title="Soups"))
    api.add(FakePlaylist(PLAYLIST.value, videos, "Stews"))
    return links_to(api, videos)


def finished(user, links):
    batch = submit_batch(user, links)
    work_off()
    return reloaded(batch)


def test_a_batch_is_named_by_its_first_title(owner, links):
    assert submit_batch(owner, links).name == "video000000 and 2 more"
    batch = finished(owner, links)
    assert batch.name == "Video 0 and 2 more"
    assert download_name(batch).startswith("Video 0 and 2 more [batch")
    with translation.override("zh-hans"):
        assert batch.name == "Video 0 及另外 2 项"


def test_so_is_one_whose_videos_are_all_stored(owner, links):
    finished(owner, links)
    assert finished(owner, links[1:]).name == "Video 1 and 1 more"


def test_so_is_one_that_was_cancelled_and_then_reused_copies(owner, links):
    batch = submit_batch(owner, links)
    queue.cancel(batch)
    finished(owner, links)
    queue.retry(batch)
    work_off()
    assert reloaded(batch).name == "Video 0 and 2 more"


def test_the_title_expires_and_comes_back_with_a_retry(owner, links, travel):
    batch = finished(owner, links)
    travel(days=30)
    expire_tasks()
    assert reloaded(batch).name == "video000000 and 2 more"
    queue.retry(batch)
    work_off()
    assert reloaded(batch).name == "Video 0 and 2 more"


def test_the_first_link_may_be_of_any_kind(owner, links):
    gone = Link(Kind.VIDEO, "deletedOne0")
    orders = [PLAYLIST, CHANNEL], [CHANNEL, PLAYLIST], [links[2], CHANNEL], [gone, links[1]]
    names = [finished(owner, each).name for each in orders]
    assert names == [f"{each} and 1 more" for each in ("Stews", "Soups", "Video 2", "Video 1")]


def test_a_watch_is_named_likewise(owner, links):
    watch = queue.add_watch(owner, links).watch
    work_off()
    assert checked(watch).task.name == "Video 0 and 2 more"


def test_a_file_of_one_channels_videos_has_only_that_title(owner, links):
    batch = finished(owner, links)
    video = batch.tasks.first().video
    file = queue.submit_file(owner, batch, batch.conditions, Part(channel=video.channel_id))
    assert file.name == video.channel_title


def test_an_uploaded_list_names_its_batch_and_its_refreshes(owner, links, signed_in):
    file = SimpleUploadedFile("春季 study.tab", "\n".join(each.url for each in links).encode())
    signed_in(owner).post("/", {"file": file})
    work_off()
    batch = all_batches().get()
    assert batch.name == queue.refresh(batch).download.name == "春季 study.tab"


def test_so_does_the_commands_list(links, tmp_path, monkeypatch):
    monkeypatch.setattr(shutdown, "request_on_signals", lambda: None)
    (path := tmp_path / "shorts.txt").write_text(f"{CHANNEL.url}/shorts\n{links[0].url}")
    call_command("export", "--from", path, "-o", tmp_path / "out.csv")
    assert (all_batches().get().name, all_batches().get().tasks.count()) == ("shorts.txt", 1)
