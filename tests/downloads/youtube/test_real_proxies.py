"""The client, the set-up and an export, through Microsocks and Tinyproxy with a password."""

import json
import logging
import signal
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from urllib.parse import quote

import pytest

from downloads.setup.checking import Finding, check
from downloads.setup.forms import KeyForm
from downloads.youtube.client import Client
from downloads.youtube.errors import Transient, Unreachable
from downloads.youtube.proxies import Proxy
from project.api_key import Credentials
from project.server import shutdown
from tests.downloads.commands import run
from tests.helpers import add_video, program, true_ids
from tests.network import listening, self_signed
from tests.servers import Microsocks, Tinyproxy
from tests.standin import Fault, StandIn

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("far_away")]

SERVERS = {"http": Tinyproxy, "socks5": Microsocks, "socks5h": Microsocks}
each_proxy = pytest.mark.parametrize("scheme", SERVERS)
socks_only = pytest.mark.parametrize("scheme", ["socks5h"])
tls_only = pytest.mark.parametrize("target", ["https"])


@pytest.fixture(params=["http", "https"])
def target(request):
    return request.param


@pytest.fixture
def api(target, settings, tmp_path, monkeypatch):
    """It is asked for by name, so that somebody has to look it up."""
    stand_in = StandIn(key=settings.YOUTUBE_API_KEY)
    if target == "https":
        stand_in.use_tls(self_signed(tmp_path / "own.pem"))
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "own.pem"))
    settings.YOUTUBE_API_URL = stand_in.url = stand_in.url.replace("127.0.0.1", "localhost")
    with stand_in:
        yield stand_in


@pytest.fixture
def password():
    return "hunter2"


@pytest.fixture
def proxy(scheme, password):
    program(SERVERS[scheme].program)
    with SERVERS[scheme](password) as server:
        server.url = f"{scheme}://ann:{quote(password, safe='')}@{server.address}"
        yield server


@pytest.fixture(autouse=True)
def answer_for_localhost(monkeypatch):
    """What this process finds for localhost. The stand-in does not listen on ::1."""
    answer, look_up = ["127.0.0.1"], socket.getaddrinfo

    def getaddrinfo(host, *more):
        return look_up(answer[0] if host == "localhost" else host, *more)

    monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)
    return answer


def through(url, api, timeout=20):
    return Client(api.url, api.key, proxy=Proxy.parse(url), retry_waits=(), timeout=timeout)


@each_proxy
def test_it_works_while_the_proxy_runs_and_costs_nothing_meanwhile(api, proxy):
    video = add_video(api)
    with through(proxy.url, api) as client:
        assert client.video(video.id).id == video.id
        proxy.stop()
        with pytest.raises(Unreachable, match=f"through the stored proxy .*{proxy.address}"):
            client.video(video.id)
        proxy.start()
        assert client.video(video.id).id == video.id
        assert (client.units, api.count()) == (2, 2)
    assert not any("proxy-authorization" in each.headers for each in api.requests)


@pytest.mark.parametrize(
    ("scheme", "target"), [("socks5h", "http"), ("socks5h", "https"), ("http", "https")]
)
def test_connections_are_kept(api, proxy):
    with through(proxy.url, api) as client, ThreadPoolExecutor(12) as pool:
        list(pool.map(lambda _: client.probe(), range(60)))
    assert len({each.client_port for each in api.requests}) <= 8
    assert api.count() == 60


@tls_only
@each_proxy
@pytest.mark.parametrize("credentials", ["ann:hunter3@", "ann@", ""])
def test_a_wrong_or_missing_password(api, proxy, scheme, credentials, caplog):
    caplog.set_level(logging.DEBUG)
    verdict = check(Credentials(api.key, f"{scheme}://{credentials}{proxy.address}"))
    assert (verdict.finding, verdict.units, api.count()) == (Finding.PROXY_PASSWORD, 0, 0)
    assert "hunter" not in verdict.error + caplog.text


@tls_only
@socks_only
@pytest.mark.parametrize("password", ["p@ss:/w#rd?[] +", "a://b", "密码！：é。"])
@pytest.mark.parametrize("spell", [str, quote])
def test_any_password_works_as_typed_or_encoded(api, proxy, password, spell):
    form = KeyForm(
        {"key": api.key, "proxy": f"SOCKS5H://ann:{spell(password)}@{proxy.address}"}, check
    )
    assert form.is_valid(), form.errors
    assert form["proxy"].value() == f"socks5h://{proxy.address}"


@socks_only
def test_only_socks5h_gets_past_false_dns(api, proxy, answer_for_localhost):
    answer_for_localhost[0] = "127.0.0.2"
    local = check(Credentials(api.key, proxy.url.replace("socks5h", "socks5")))
    assert (local.finding, local.units, api.count()) == (Finding.LOCAL_LOOKUP, 0, 0)
    assert check(Credentials(api.key, proxy.url)).finding == Finding.WORKS


@tls_only
@pytest.mark.parametrize("scheme", ["http", "socks5h"])
def test_the_certificate_is_verified(api, proxy, monkeypatch):
    monkeypatch.delenv("SSL_CERT_FILE")
    verdict = check(Credentials(api.key, proxy.url))
    assert (verdict.finding, verdict.units, api.count()) == (Finding.CERTIFICATE, 0, 0)


@pytest.mark.parametrize(
    ("scheme", "target"), [("socks5h", "http"), ("socks5h", "https"), ("http", "https")]
)
def test_a_stalled_proxy_costs_nothing(api, proxy):
    proxy.process.send_signal(signal.SIGSTOP)
    with through(proxy.url, api, timeout=0.3) as client:
        with pytest.raises(Unreachable, match="timed out"):
            client.video("testVideo01")
        assert client.units == 0


@each_proxy
@pytest.mark.parametrize("target", ["http"])
def test_a_stalled_tls_handshake_costs_nothing(api, proxy):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        api.url = f"https://127.0.0.1:{silent.getsockname()[1]}"
        with through(proxy.url, api, timeout=0.3) as client:
            with pytest.raises(Unreachable, match="timed out"):
                client.video("testVideo01")
            assert client.units == 0


def test_a_socks_handshake_that_trickles_ends_at_the_deadline(api):
    def trickle(client):
        with suppress(OSError):
            for byte in b"\5\0" + b"\5\0\0\1" + bytes(6):
                time.sleep(0.1)
                client.sendall(bytes([byte]))

    with listening(trickle) as address, through(f"socks5h://{address}", api, 0.3) as client:
        with pytest.raises(Unreachable, match="SOCKS handshake timed out"):
            client.video("testVideo01")
        assert client.units == 0


@pytest.mark.parametrize("scheme", ["http", "socks5h"])
@pytest.mark.parametrize("fault", [Fault.STALL, Fault.TRICKLE, Fault.TRICKLE_HEADERS])
def test_a_response_that_never_ends_times_out_and_costs_a_unit(api, proxy, fault):
    api.inject(fault)
    with through(proxy.url, api, timeout=0.5) as client:
        with pytest.raises(Transient) as caught:
            client.video("testVideo01")
        assert (caught.value.reason, client.units) == ("timeout", 1)


@tls_only
@socks_only
def test_a_whole_export(api, proxy, morning, settings, tmp_path, monkeypatch, answer_for_localhost):
    monkeypatch.setattr(shutdown, "request_on_signals", lambda: None)
    answer_for_localhost[0] = "127.0.0.2"  # So only the proxy can find the API.
    settings.HTTPS_PROXY = proxy.url
    video, file = add_video(api), tmp_path / "out.jsonl"
    assert run("export", "-o", str(file), video.id).status == 0
    ids = [json.loads(line)["comment_id"] for line in file.read_bytes().splitlines()]
    assert ids == true_ids(video)
