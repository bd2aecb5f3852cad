"""Who may set the real site up, and what that may change."""

from dataclasses import replace

import pytest
from django.contrib.auth.models import User
from django.test import Client

from downloads.setup import operator
from downloads.setup.installing import Order, Outcome, install
from project import api_key
from project.api_key import Credentials
from project.models import Preferences

HERE = {"SERVER_NAME": "127.0.0.1"}
ELSEWHERE = HERE | {"REMOTE_ADDR": "192.0.2.7"}
ORDER = Order(Credentials("a-key"), 1, "小雨", "a long password", "en")


@pytest.fixture
def demo(site, settings):
    settings.DEMO, settings.SETUP_CODE = True, operator.new_code()


def is_let_in(client, **extra):
    """With no key checked yet, the second step sends an operator back to the first."""
    return client.get("/setup/account/", **extra).status_code == 302


def give(client, code):
    client.get("/setup/account/")
    client.post("/setup/account/", {"code": code})
    return is_let_in(client)


def test_a_browser_on_this_machine_needs_no_code(demo, settings):
    assert is_let_in(Client(**HERE))
    assert not is_let_in(Client(**ELSEWHERE))
    assert not is_let_in(Client(**HERE), HTTP_X_FORWARDED_FOR="192.0.2.7")
    assert not is_let_in(Client(SERVER_NAME="testserver"))
    settings.SITE_URL = "http://comments.invalid"
    assert not is_let_in(Client(**HERE))


def test_the_demos_own_superuser_is_no_operator(demo, staff):
    (client := Client(**ELSEWHERE)).force_login(staff, "django.contrib.auth.backends.ModelBackend")
    for path in ("/setup/", "/setup/account/", "/setup/opening/"):
        assert "Set-up code" in client.post(path, {"key": "k", "open": "1"}).text


def test_the_code_works_for_one_browser_and_one_run(demo, settings):
    first, second = Client(**ELSEWHERE), Client(**ELSEWHERE)
    assert not give(first, "AAAA-AAAA-AAAA")
    assert settings.SETUP_CODE not in first.get("/setup/").text
    assert give(first, f" {settings.SETUP_CODE.lower().replace('-', ' ')}")
    assert not give(second, settings.SETUP_CODE)
    first.post("/accounts/logout/")
    assert is_let_in(first)
    settings.SETUP_CODE = operator.new_code()
    assert not is_let_in(first)


def test_without_a_supervisor_there_is_no_set_up(demo, settings):
    settings.SETUP_CODE = ""
    assert Client(**HERE).get("/setup/").status_code == 404
    assert "/setup/" not in Client(**HERE).get("/accounts/login/").text


def test_the_real_site_has_no_set_up(site):
    assert Client(**HERE).post("/setup/", {"key": "k"}).url == "/"


@pytest.fixture
def new_site(site, settings):
    settings.YOUTUBE_API_KEY = ""


def test_a_second_click_signs_in_again_and_nobody_else_gets_in(new_site, client):
    first, second = install(ORDER), install(ORDER)
    for outcome in (first, second):
        client.cookies["sessionid"] = outcome.session_key
        assert client.get("/admin/").status_code == 200
    for name, password in [("小雨", "a guess"), ("other", ORDER.password)]:
        assert install(Order(Credentials("their-key"), 1, name, password, "en")) == Outcome()
    assert (User.objects.get().username, api_key.current()) == ("小雨", ORDER.credentials)


def test_a_site_that_has_staff_gets_no_new_superuser(new_site):
    User.objects.create_user("earlier", is_staff=True)
    assert install(ORDER) == Outcome()
    assert not User.objects.filter(is_superuser=True)
    assert not api_key.is_stored()


def test_the_language_of_the_set_up_stays_with_the_account(new_site):
    install(replace(ORDER, language="zh-hans"))
    assert Preferences.of(User.objects.get().pk).language == "zh-hans"


def test_a_members_name_is_not_taken_over(new_site):
    User.objects.create_user(ORDER.name)
    assert "already exists" in install(ORDER).name_refusal
    assert not api_key.is_stored()
