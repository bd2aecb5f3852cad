"""What only a client meets."""

import socket

import pytest

import threadsheet
from downloads.models import DownloadTask
from social import services
from tests.helpers import add_video, exported, true_ids, work_off

pytestmark = pytest.mark.slow


def test_a_download_that_is_shared_is_read_for_no_quota(remote, api, friend):
    video = add_video(api, texts=["red", "blue"], replies=lambda index: 0)
    theirs = str((task := exported(friend, video, format="xlsx")).key)
    with pytest.raises(threadsheet.Refused, match="not_found"):
        remote.comments(download=theirs)
    services.share(task, "EVERYONE")
    spent = api.count()
    assert [each["comment_id"] for each in remote.comments(download=theirs)] == true_ids(video)
    assert len(remote.comments(download=theirs, search="red")) == 5
    assert len(remote.summary("words", download=theirs)) == 2
    assert api.count() == spent
    with pytest.raises(TypeError, match="takes no newest"):
        remote.comments(download=theirs, newest=3)


@pytest.mark.parametrize("refresh", [False, True])
def test_after_an_interrupt_the_same_call_takes_the_same_download(
    remote, api, monkeypatch, refresh
):
    def interrupt(seconds):
        raise KeyboardInterrupt

    video = add_video(api)
    with monkeypatch.context() as patch:
        patch.setattr("threadsheet.site.time.sleep", interrupt)
        with pytest.raises(KeyboardInterrupt):
            remote.comments(video.id, refresh=refresh)
    work_off()
    assert len(remote.comments(video.id, refresh=refresh)) == video.comment_count
    assert DownloadTask.objects.count() == 1


def test_it_waits_as_long_as_the_site_asks(remote, api, settings, travel, monkeypatch):
    waits = []

    def sleep(seconds):
        waits.append(seconds)
        travel(seconds=seconds)
        work_off()

    settings.API_REQUESTS_PER_MINUTE = 1
    monkeypatch.setattr("threadsheet.site.time.sleep", sleep)
    assert len(remote.comments(add_video(api, 3, replies=lambda index: 0).id)) == 3
    assert sum(waits) > 60


@pytest.mark.parametrize("token", ["threadsheet_wrong", "threadsheet_\n秘密"])
def test_a_bad_token_is_refused_and_not_repeated(site, live_server, token):
    with pytest.raises(threadsheet.Refused) as raised:
        threadsheet.Client(f"{live_server.url}/api/v1/", token).videos("testVideo01")
    assert (raised.value.code, "threadsheet_" in str(raised.value)) == ("bad_token", False)


def test_an_address_that_is_no_site_fails_clearly(site, live_server):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        closed = f"http://127.0.0.1:{unused.getsockname()[1]}"
        for url in (closed, f"{live_server.url}/tasks"):
            with pytest.raises(threadsheet.Failed) as raised:
                threadsheet.Client(url, "threadsheet_secret").comments("testVideo01")
            assert (raised.value.code, "secret" in str(raised.value)) == ("unreachable", False)


def test_swapped_arguments_do_not_show_the_token():
    with pytest.raises(threadsheet.Refused, match="must begin with") as raised:
        threadsheet.Client("threadsheet_secret", "http://127.0.0.1:0")
    assert "secret" not in str(raised.value)
