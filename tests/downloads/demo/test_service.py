import multiprocessing

import pytest
import urllib3

from downloads.demo.standin import FakeVideo
from tests.standin import Fault, StandIn

VIDEO = FakeVideo("video000001", 50, texts=["a < b\nc"], replies=lambda index: 1)


@pytest.fixture
def api():
    with StandIn([VIDEO]) as api:
        yield api


def get(api, headers=None, **params):
    fields = {"videoId": VIDEO.id, "part": "snippet", **params}
    url = f"{api.url}/commentThreads"
    return urllib3.request("GET", url, fields=fields, headers=headers, retries=False, timeout=30)


def ids(page):
    return [item["id"] for item in page["items"]]


def truth(video=VIDEO):
    return [thread.comment.id for thread in video.truth()]


def test_the_defaults_are_twenty_threads_in_html(api):
    items = get(api).json()["items"]
    snippet = items[0]["snippet"]["topLevelComment"]["snippet"]
    assert (len(items), snippet["textDisplay"]) == (20, "a &lt; b<br>c")
    assert "replies" not in items[0]


def test_parameters_are_honoured(api):
    [item] = get(api, part="replies", maxResults=1, textFormat="plainText").json()["items"]
    assert "snippet" not in item
    assert len(item["replies"]["comments"]) == 1
    assert get(api, maxResults="many").status == 400


def test_tokens_are_long_and_belong_to_one_list(api):
    token = get(api).json()["nextPageToken"]
    assert len(token) > 1000
    assert "=" in token
    assert get(api, pageToken=token).status == 200
    assert get(api, pageToken=token, order="relevance").status == 400
    assert get(api, pageToken="nonsense").status == 400


def test_the_pinned_thread_comes_first_and_once(api):
    api.add(video := FakeVideo(VIDEO.id, 3, pinned=True))
    newest, middle, oldest = truth(video)
    assert ids(get(api).json()) == [oldest, newest, middle]


@pytest.mark.parametrize(
    ("fault", "served", "goes_on"),
    [
        (Fault.EMPTY_PAGE, slice(0), False),
        (Fault.GAP_PAGE, slice(0), True),
        (Fault.SHORT_PAGE, slice(20, 30), True),
        (Fault.DUPLICATES, slice(17, 37), True),
        (Fault.REVERSED_PAGE, slice(39, 19, -1), True),
    ],
)
def test_paging_traps(api, fault, served, goes_on):
    token = get(api).json()["nextPageToken"]
    api.inject(fault)
    page = get(api, pageToken=token).json()
    assert (ids(page), "nextPageToken" in page) == (truth()[served], goes_on)


def test_a_fault_waits_for_its_turn(api):
    api.inject(Fault.RATE_LIMIT, "videos")
    api.inject(Fault.SERVER_ERROR, after=1, times=2, when=lambda request: "order" in request.params)
    assert get(api).status == 200
    assert [get(api, order="time").status for _ in range(4)] == [200, 503, 503, 200]


def test_the_quota_counts_down_for_the_right_key(api):
    api.key, api.quota = "right", 1
    assert [get(api, key=key).status for key in ("wrong", "right", "right")] == [400, 200, 403]


@pytest.mark.parametrize(("agent", "encoding"), [("tool (gzip)", "gzip"), ("tool", None)])
def test_gzip_needs_both_headers(api, agent, encoding):
    response = get(api, {"Accept-Encoding": "gzip", "User-Agent": agent})
    assert response.headers.get("Content-Encoding") == encoding


def test_the_log_shows_the_latency_and_can_be_switched_off(api):
    api.latency = 0.03
    get(api)
    api.log_requests = False
    get(api)
    [request] = api.requests
    assert request.end >= request.start + 0.03
    assert (api.count(), api.count("commentThreads"), api.count("videos")) == (2, 2, 0)


def test_stopping_cuts_a_kept_connection(api):
    token = get(api).json()["nextPageToken"]
    api.stop()
    with pytest.raises(urllib3.exceptions.HTTPError):
        get(api)
    api.start()
    assert get(api, pageToken=token).status == 200


def test_it_can_be_built_here_and_served_from_a_fork():
    api = StandIn([VIDEO])
    child = multiprocessing.get_context("fork").Process(target=api.serve_forever)
    child.start()
    try:
        api.stop()
        assert ids(get(api).json()) == truth()[:20]
    finally:
        child.kill()
        child.join()
