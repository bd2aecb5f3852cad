import pytest

from downloads.demo.standin import FakePlaylist, FakeVideo
from downloads.demo.standin.messages import json_response
from downloads.youtube.client import EMPTY_PAGE_RETRIES, MOST_PAGES_WITHOUT_NEW_REPLIES, Client
from downloads.youtube.errors import TokenRefused, TokenStuck, Transient
from tests.standin import Fault

from .conftest import BUSY, KEY, VIDEO


@pytest.mark.parametrize(
    "fault",
    [
        Fault.EMPTY_PAGE,
        Fault.GAP_PAGE,
        Fault.SHORT_PAGE,
        Fault.DUPLICATES,
        Fault.REVERSED_PAGE,
        Fault.INVALID_TOKEN,
    ],
)
def test_replies_survive_a_trap(api, client, fault):
    api.inject(fault, times=2)
    assert client.replies(BUSY.comment.id) == (BUSY.replies, False)


def test_a_token_that_points_at_itself_ends_the_replies(api, client):
    api.inject(Fault.SELF_TOKEN, times=None)
    assert client.replies(BUSY.comment.id) == (BUSY.replies[:200], True)
    assert client.units == 2


def test_endless_new_tokens_end_the_replies(api, client):
    api.inject(Fault.GAP_PAGE, after=1, times=None)
    assert client.replies(BUSY.comment.id) == (BUSY.replies[:100], True)
    assert client.units == 1 + MOST_PAGES_WITHOUT_NEW_REPLIES * (1 + EMPTY_PAGE_RETRIES)


def test_replies_restart_only_so_often(api, client):
    api.inject(Fault.INVALID_TOKEN, times=None)
    assert client.replies(BUSY.comment.id) == (BUSY.replies[:100], True)
    assert client.units == 6


def test_a_restart_gets_through_many_pages_already_seen(api, client):
    api.add(video := FakeVideo("video000002", 1, replies=lambda index: 1400))
    api.inject(Fault.INVALID_TOKEN, after=12)
    thread = video.thread(0)
    assert client.replies(thread.comment.id) == (thread.replies, False)


def test_a_refused_thread_token_is_left_to_the_caller(api, client):
    token = client.threads(VIDEO.id).next_token
    api.expire_tokens()
    with pytest.raises(TokenRefused):
        client.threads(VIDEO.id, token)
    assert client.units == 2


@pytest.mark.parametrize(("first_page_works", "kind"), [(True, TokenStuck), (False, Transient)])
def test_a_failing_token_is_blamed_only_if_the_first_page_works(
    api, client, first_page_works, kind
):
    token = client.threads(VIDEO.id).next_token
    strikes = (lambda request: request.token) if first_page_works else None
    api.inject(Fault.PROCESSING_FAILURE, times=None, when=strikes)
    with pytest.raises(Transient) as caught:
        client.threads(VIDEO.id, token)
    assert type(caught.value) is kind


@pytest.mark.parametrize(("times", "threads"), [(2, 100), (3, 0)])
def test_an_empty_last_page_is_believed_the_third_time(api, client, times, threads):
    token = client.threads(VIDEO.id).next_token
    api.inject(Fault.EMPTY_PAGE, times=times)
    assert len(client.threads(VIDEO.id, token).threads) == threads
    assert client.units == 4


def test_an_empty_playlist_page_is_asked_for_again(api):
    api.add(FakePlaylist("PLlist", [VIDEO] * 51))
    api.inject(Fault.EMPTY_PAGE)
    with Client(api.url, KEY, retry_waits=()) as client:
        token = client.playlist_page("PLlist").next_token
        assert len(client.playlist_page("PLlist", token).entries) == 1


@pytest.mark.parametrize("body", [{"items": []}, {"kind": "youtube#commentThreadListResponse"}])
def test_an_empty_first_page_is_believed_unless_threads_are_expected(api, client, body):
    api.inject(json_response(body), times=2)
    assert (client.threads(VIDEO.id), client.units) == (([], ""), 1)
    assert len(client.threads(VIDEO.id, expected=True).threads) == 100


def test_random_faults_lose_nothing(api, client):
    api.inject_randomly(0.2, seed=3)
    assert [client.replies(BUSY.comment.id) for _ in range(20)] == [(BUSY.replies, False)] * 20
    assert client.units == api.count() > 60
