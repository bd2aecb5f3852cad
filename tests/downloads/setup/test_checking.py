"""Each way in which a key or a proxy can be wrong, against the stand-in."""

from contextlib import suppress

import pytest

from downloads.demo.standin.messages import error_response
from downloads.setup.checking import Finding, check
from downloads.setup.forms import KeyForm
from project.api_key import Credentials
from tests.network import listening, self_signed
from tests.standin import Fault, Response, StandIn


def blocked(reason):
    return error_response(403, "forbidden", "Blocked.", reason)


@pytest.fixture
def proxy(far_away):
    """A second stand-in plays it, and the first counts as far away."""
    with StandIn() as proxy:
        proxy.address = f"127.0.0.1:{proxy.port}"
        yield proxy


@pytest.mark.parametrize(
    ("fault", "finding"),
    [
        (None, Finding.WORKS),
        (Fault.QUOTA_EXCEEDED, Finding.NO_QUOTA),
        (Fault.KEY_INVALID, Finding.UNKNOWN_KEY),
        (Fault.UNAUTHORIZED, Finding.UNKNOWN_KEY),
        (Fault.SERVICE_DISABLED, Finding.API_OFF),
        (Fault.ACCESS_NOT_CONFIGURED, Finding.API_OFF),
        (Fault.KEY_BLOCKED, Finding.OTHER_APIS),
        (blocked("API_KEY_IP_ADDRESS_BLOCKED"), Finding.OTHER_ADDRESSES),
        (blocked("API_KEY_HTTP_REFERRER_BLOCKED"), Finding.OTHER_APPS),
        (blocked("API_KEY_IOS_APP_BLOCKED"), Finding.OTHER_APPS),
        (Fault.PROJECT_SUSPENDED, Finding.PROJECT_CLOSED),
        (Fault.NOT_JSON, Finding.NOT_GOOGLE),
        (Response(302, b"<a>Sign in to the Wi-Fi</a>"), Finding.NOT_GOOGLE),
        (Fault.SERVER_ERROR, Finding.NO_VERDICT),
        (Fault.CUT_CONNECTION, Finding.NO_VERDICT),
    ],
)
def test_one_request_tells_what_is_wrong(api, fault, finding):
    if fault:
        api.inject(fault)
    verdict = check(Credentials(api.key))
    assert (verdict.finding, api.count()) == (finding, 1)
    assert verdict.is_usable == (finding in (Finding.WORKS, Finding.NO_QUOTA))


def test_no_connection_names_the_way_that_was_tried(api, proxy, settings):
    api.stop()
    proxy.stop()
    assert check(Credentials("k")).finding == Finding.NO_CONNECTION
    assert check(Credentials("k", proxy.address)).finding == Finding.NO_WAY_THROUGH_PROXY
    settings.HTTPS_PROXY = f"socks5h://{proxy.address}"
    assert check(Credentials("k")).finding == Finding.OTHER_PROGRAMS_PROXY
    assert check(Credentials("k", "direct")).finding == Finding.NO_CONNECTION


@pytest.mark.parametrize("scheme", ["socks4", "socks4a", "socks", "ftp"])
def test_another_kind_of_proxy_is_told_which_are_taken(api, proxy, settings, scheme):
    taken = "http://, https://, socks5:// or socks5h://"
    settings.HTTPS_PROXY = f"{scheme}://{proxy.address}"
    verdict = check(Credentials("k"))
    assert (verdict.finding, api.count(), proxy.count()) == (Finding.UNUSABLE_PROXY, 0, 0)
    assert ("HTTPS_PROXY" in verdict.error, taken in verdict.error) == (True, True)
    assert taken in KeyForm({"key": "k", "proxy": settings.HTTPS_PROXY}, check).errors["proxy"][0]


def test_the_keys_own_proxy_comes_before_the_environments(api, proxy, settings):
    settings.HTTPS_PROXY = "socks5://127.0.0.1:0"
    assert check(Credentials("k", proxy.address)).finding == Finding.WORKS
    assert (api.count(), proxy.count()) == (0, 1)


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_a_proxy_that_wants_a_password(api, proxy, settings, scheme):
    def refuse(client):
        client.recv(4096)
        client.sendall(b"HTTP/1.1 407 Who are you\r\nContent-Length: 0\r\n\r\n")

    settings.YOUTUBE_API_URL = api.url.replace("http", scheme)
    with listening(refuse) as address:
        verdict = check(Credentials("k", f"ann:hunter2@{address}"))
    assert (verdict.finding, "hunter2" in verdict.error) == (Finding.PROXY_PASSWORD, False)


def test_a_certificate_that_nobody_vouches_for(settings, tmp_path):
    context = self_signed(tmp_path / "own.pem")

    def shake_hands(client):
        with suppress(OSError):
            context.wrap_socket(client, server_side=True).close()

    with listening(shake_hands) as address:
        settings.YOUTUBE_API_URL = f"https://{address}"
        assert check(Credentials("k")).finding == Finding.CERTIFICATE


@pytest.mark.parametrize(
    "pasted", [" {}\n", '"{}"', "“{}”", "YOUTUBE_API_KEY={}", "key = '{}'", "\u3000{}\u00a0"]
)
def test_what_people_paste_around_a_key_is_left_out(api, pasted):
    form = KeyForm({"key": pasted.format(api.key)}, check)
    assert form.is_valid(), form.errors
    assert form.credentials == Credentials(api.key)


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        ("127.0.0.1:7890", "127.0.0.1:7890"),
        ("http：//127。0。0。1：7890/", "http://127.0.0.1:7890"),
        ("HTTP://ann:p@ss@[::1]:7890", "HTTP://ann:p@ss@[::1]:7890"),
        ("socks5h：//ann：密：码！＠127。0。0。1：1080", "socks5h://ann:密：码！@127.0.0.1:1080"),
        ("Direct", "direct"),
    ],
)
def test_a_proxy_as_people_type_it(api, typed, stored):
    form = KeyForm({"key": api.key, "proxy": typed}, check)
    assert form.is_valid(), form.errors
    assert form.credentials.proxy == stored


@pytest.mark.parametrize(
    ("field", "value", "words"),
    [
        ("key", "", "required"),
        ("key", "123-abc.apps.googleusercontent.com", "OAuth"),
        ("key", "GOCSPX-abc", "OAuth"),
        ("key", "AIza Sy", "characters"),
        ("key", "AIzaSy…", "characters"),
        ("key", "A" * 501, "at most"),
        ("proxy", "socks5://127.0.0.1", "host and port"),
        ("proxy", "7890", "host and port"),
        ("proxy", "127.0.0.1:99999", "host and port"),
        ("proxy", "http://127.0.0.1:7890/proxy.pac", "host and port"),
        ("proxy", "http://[:1", "host and port"),
    ],
)
def test_what_cannot_be_right_costs_no_request(api, field, value, words):
    form = KeyForm({"key": api.key, field: value}, check)
    assert words in form.errors[field][0]
    assert api.count() == 0


@pytest.mark.parametrize(
    ("proxy", "shown"), [("ann:a-secret@127.0.0.1:7890", "http://127.0.0.1:7890"), ("a-secret", "")]
)
def test_a_refused_form_repeats_no_secret(api, proxy, shown):
    form = KeyForm({"key": "a-secret", "proxy": proxy}, check)
    assert not form.is_valid()
    assert (form["proxy"].value(), "a-secret" in str(form)) == (shown, False)
    assert "paste it once more" in form["key"].help_text
