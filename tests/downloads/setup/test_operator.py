"""Who may set the real site up, and what that may change."""

from dataclasses import replace

import pytest
from django.contrib.auth.models import User
from django.test import Client
from django_q.models import Schedule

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


def open_link(client, **options):
    return client.get(operator.link("/"), follow=True, **options)


@pytest.mark.parametrize("place", [HERE, ELSEWHERE])
def test_every_browser_needs_the_code(demo, place):
    assert not is_let_in(Client(**place))


def test_the_link_lets_one_browser_in_and_leaves_the_code_behind(demo, settings):
    first, second = Client(), Client()
    for _time in range(2):
        page = open_link(first)
        assert page.redirect_chain[-1][0] == "/accounts/login/?next=/"
        assert "has been used" not in page.text
        assert settings.SETUP_CODE not in f"{page.text} {first.cookies}"
    assert "has been used" in open_link(second).text
    assert (is_let_in(first), is_let_in(second)) == (True, False)


def test_a_link_with_another_code_lets_nobody_in(demo, client):
    for query in ("", "?code=", "?code=AAAA-AAAA-AAAA"):
        assert "That code is wrong" in client.get(f"/setup/link/{query}", follow=True).text
    assert not is_let_in(client)


def test_neither_a_preview_nor_a_lost_answer_wastes_the_link(demo, client):
    address = operator.link("/")
    while "code" in address:
        address = Client().get(address).url  # It keeps no cookie.
    open_link(client)
    del client.cookies[operator.COOKIE]
    open_link(client)
    assert is_let_in(client)


def test_the_link_of_a_public_site_has_its_address(demo, settings):
    settings.SITE_URL = "https://comments.invalid"
    assert operator.link("http://127.0.0.1:8000/").startswith("https://comments.invalid/setup/")


def test_the_demos_superuser_cannot_schedule_a_function(demo, staff, signed_in):
    User.objects.update(is_superuser=True)
    for page in ("add", f"{Schedule.objects.create(func='math.floor').pk}/change"):
        job = {"func": "math.ceil", "schedule_type": "O", "repeats": 1}
        assert signed_in(staff).post(f"/admin/django_q/schedule/{page}/", job).status_code == 403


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
    assert Client(**HERE).get("/setup/link/?code=").url == "/"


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
