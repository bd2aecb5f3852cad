"""Which proxy is in force. Windows and macOS are played by what Python reads from them."""

from functools import partial
from types import SimpleNamespace
from urllib import request

import pytest

from downloads.setup.checking import Finding, check
from downloads.youtube import proxies
from downloads.youtube.proxies import Origin, in_force, is_loopback
from project.api_key import Credentials
from tests.standin import StandIn

FAR = "https://api.invalid/youtube/v3"  # Nothing looks it up or connects to it.
ONE, TWO, THREE = (f"http://127.0.0.1:{port}" for port in (1, 2, 3))


@pytest.fixture
def system(monkeypatch):
    def play(platform, named, exceptions=()):
        source = "registry" if platform == "win32" else "macosx_sysconf"
        rules = {"exclude_simple": False, "exceptions": exceptions}
        is_bypassed = partial(request._proxy_bypass_macosx_sysconf, proxy_settings=rules)
        monkeypatch.setattr(proxies, "sys", SimpleNamespace(platform=platform))
        monkeypatch.setattr(request, f"getproxies_{source}", lambda: named, raising=False)
        monkeypatch.setattr(request, f"proxy_bypass_{source}", is_bypassed, raising=False)

    return play


@pytest.mark.parametrize(
    ("stored", "environment", "expected"),
    [
        (ONE, TWO, (ONE, Origin.STORED)),
        (ONE, "direct", (ONE, Origin.STORED)),
        ("", TWO, (TWO, Origin.ENVIRONMENT)),
        ("", "", (THREE, Origin.SYSTEM)),
        ("direct", TWO, None),
        ("", "DIRECT", None),
    ],
)
def test_the_first_setting_wins(system, stored, environment, expected):
    system("win32", {"https": THREE})
    proxy = in_force(FAR, stored, environment)
    assert (proxy and (proxy.url, proxy.origin)) == expected


@pytest.mark.parametrize(
    ("platform", "named", "expected"),
    [
        ("win32", {}, None),
        ("win32", {"http": ONE, "https": TWO, "socks": "socks://127.0.0.1:3"}, TWO),
        ("win32", {"https": "socks4://[::1]:1", "socks": "socks://[::1]:1"}, "socks5h://[::1]:1"),
        ("win32", {"https": "socks5://127.0.0.1:1"}, "socks5h://127.0.0.1:1"),
        ("darwin", {"socks": ONE}, "socks5h://127.0.0.1:1"),
        ("darwin", {"https": TWO, "socks": ONE}, TWO),
        ("darwin", {"http": ONE}, None),
        ("linux", {"https": ONE}, None),
    ],
)
def test_how_systems_spell_their_proxies(system, platform, named, expected):
    system(platform, named)
    proxy = in_force(FAR)
    assert (proxy and proxy.url) == expected


@pytest.mark.parametrize("platform", ["win32", "darwin"])
def test_the_systems_exceptions_hold_only_for_its_own_proxy(system, platform):
    system(platform, {"https": ONE}, exceptions=["*.invalid"])
    assert (in_force(FAR), in_force(FAR, TWO).url) == (None, TWO)


def test_each_client_reads_the_system_anew(api, far_away, system):
    with StandIn() as proxy:
        system("darwin", named := {"http": f"http://127.0.0.1:{proxy.port}"})
        assert check(Credentials(api.key)).finding == Finding.WORKS
    verdict = check(Credentials(api.key))
    assert (verdict.finding, api.count(), proxy.count()) == (Finding.SYSTEMS_PROXY, 0, 1)
    assert f"through the system's proxy ({named['http']})" in verdict.error
    named.clear()
    assert (check(Credentials(api.key)).finding, api.count()) == (Finding.WORKS, 1)


@pytest.mark.parametrize("setting", ["", ONE, "socks5h://127.0.0.1:1"])
def test_loopback_is_never_proxied(api, system, setting):
    system("win32", {"http": ONE})
    assert (check(Credentials(api.key, setting)).finding, api.count()) == (Finding.WORKS, 1)


@pytest.mark.parametrize(
    ("host", "expected"),
    [
        ("localhost:80", True),
        ("LOCALHOST.", True),
        ("127.0.0.2", True),
        ("[::1]:80", True),
        ("localhost.invalid", False),
        ("127.0.0.1.invalid", False),
    ],
)
def test_which_hosts_are_loopback(host, expected):
    assert is_loopback(f"http://{host}/youtube/v3") is expected
