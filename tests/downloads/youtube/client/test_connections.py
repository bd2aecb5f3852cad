import threading
from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor

import pytest

from downloads.youtube.client import Client
from downloads.youtube.errors import Closed, Transient, Unreachable
from downloads.youtube.proxies import Proxy
from tests.standin import Fault, Response, StandIn

from .conftest import KEY, NO_WAITS, VIDEO


@pytest.fixture
def proxy():
    """A stand-in reads a proxied request like any other, so a second one plays the proxy."""
    with StandIn([VIDEO]) as proxy:
        yield proxy


def test_the_key_goes_in_a_header_and_gzip_is_asked_for(api, client):
    client.threads(VIDEO.id)
    [request] = api.requests
    assert request.headers["x-goog-api-key"] == KEY
    assert KEY not in str(request.params)
    assert "gzip" in request.headers["accept-encoding"]
    assert "gzip" in request.headers["user-agent"]


def test_twelve_threads_keep_eight_connections(api, client):
    together = threading.Barrier(8, timeout=30)
    api.inject(Fault.SERVER_ERROR, when=lambda request: together.wait() < 0)
    with ThreadPoolExecutor(12) as pool:
        for _ in range(3):
            assert len(list(pool.map(client.video, [VIDEO.id] * 16))) == 16
    assert len({request.client_port for request in api.requests}) == 8
    assert client.units == 48


def test_a_redirect_is_not_followed(api, client):
    api.inject(Response(302, b"", (f"Location: {api.url}/videos?id=x",)))
    with pytest.raises(Transient, match="HTTP 302"):
        client.probe()
    assert api.count() == 1


def test_an_outage_costs_nothing_and_ends(api, client):
    api.stop()
    with pytest.raises(Unreachable):
        client.video(VIDEO.id)
    api.start()
    assert client.video(VIDEO.id).id == VIDEO.id
    assert client.units == 1


def test_a_failed_handshake_is_unreachable(api):
    with Client(api.url.replace("http", "https"), KEY, retry_waits=(), timeout=0.2) as client:
        with pytest.raises(Unreachable):
            client.video(VIDEO.id)
        assert client.units == 0


def test_closing_wakes_a_waiting_retry(api):
    asked = threading.Event()
    api.inject(Fault.SERVER_ERROR, when=lambda request: asked.set() or True)
    with ThreadPoolExecutor(1) as pool, Client(api.url, KEY, retry_waits=(60,)) as client:
        call = pool.submit(client.video, VIDEO.id)
        assert asked.wait(30)
        client.close()
        assert isinstance(call.exception(30), Closed)


def test_a_closed_client_sends_nothing(api, client):
    client.close()
    with pytest.raises(Closed):
        client.probe()
    assert api.count() == 0


@pytest.mark.parametrize("scheme", ["http://", "HTTP://", ""])
def test_the_proxy_gets_its_credentials(api, proxy, scheme):
    way = Proxy.parse(f"{scheme}ann:p%40ss://w密@码@127.0.0.1:{proxy.port}")
    with Client(api.url, KEY, proxy=way) as client:
        client.probe()
    [request] = proxy.requests
    token = b64encode("ann:p@ss://w密@码".encode()).decode()
    assert (request.headers["proxy-authorization"], api.count()) == (f"Basic {token}", 0)


@pytest.mark.parametrize(
    ("setting", "reason"),
    [
        ("http://ann:hunter2@{}", "proxyPassword"),
        ("socks4://ann:hunter2@{}", "badProxy"),
        ("socks5h://{}:ann:hunter2", "badProxy"),
        ("socks5h://{}@ann:hunter2", "badProxy"),
        ("ann:hunter2", "badProxy"),
        ("socks5h://ann:hunter2@", "badProxy"),
    ],
)
def test_proxy_trouble_is_unreachable_and_names_no_password(api, proxy, setting, reason):
    proxy.inject(Response(407, b"ann:hunter2?"), times=None)
    way = Proxy.parse(setting.format(f"127.0.0.1:{proxy.port}"))
    with Client(api.url, KEY, proxy=way, retry_waits=NO_WAITS) as client:
        with pytest.raises(Unreachable) as caught:
            client.video(VIDEO.id)
        assert "hunter2" not in str(caught.value)
        assert (caught.value.reason, client.units, api.count()) == (reason, 0, 0)
