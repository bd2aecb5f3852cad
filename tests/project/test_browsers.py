"""What the server does about Back, double clicks, lapsed sign-ins and a person's preferences."""

from urllib.parse import parse_qs, urlsplit

import pytest
from django.test import Client

HTMX = {"HX-Request": "true"}
SIGN_IN = {"username": "owner", "password": "a password"}


def next_of(address):
    return parse_qs(urlsplit(address).query)["next"][0]


@pytest.mark.parametrize(
    ("referrer", "page"),
    [
        ("http://testserver/tasks/7/?search=a%26b", "/tasks/7/?search=a%26b"),
        ("https://example.org/tasks/9/", "/tasks/7/"),
        ("", "/tasks/7/"),
    ],
)
def test_a_signed_out_action_or_fragment_leads_to_its_page(site, referrer, page):
    client = Client(enforce_csrf_checks=True, headers={"Referer": referrer})
    assert next_of(client.post("/tasks/7/share/").url) == page
    assert next_of(client.get("/tasks/7/status/", headers=HTMX)["HX-Redirect"]) == page
    assert next_of(client.get("/tasks/8/?sort=likes").url) == "/tasks/8/?sort=likes"


def test_a_files_address_is_kept_for_someone_who_came_from_elsewhere(site, client):
    assert next_of(client.get("/tasks/7/file/").url) == "/tasks/7/file/"


def test_a_paste_too_long_for_an_address_is_left_behind(site, client):
    assert next_of(client.post("/", {"links": "youtu.be/testVideo01 " * 500}).url) == "/"


def test_a_lapsed_sign_in_can_sign_out(site, client):
    assert "was not done" not in client.post("/accounts/logout/", follow=True).text


def test_the_console_leaves_for_the_sign_in_once_staff_status_has_gone(owner, signed_in):
    refresh = signed_in(owner).get("/admin/downloads/downloadtask/", headers=HTMX)
    assert (refresh.status_code, refresh["HX-Redirect"][:13]) == (200, "/admin/login/")


def test_the_demos_button_leads_back_too(staff, client, settings):
    settings.DEMO = True
    for asked, given in [("/tasks/", "/tasks/"), ("https://example.org/", "/")]:
        answer = client.post("/accounts/login/demo/", {"next": asked}, SERVER_NAME="localhost")
        assert answer.url == given


def test_an_actions_address_has_a_page_that_leads_on(owner, signed_in):
    page = signed_in(owner).get("/tasks/7/retry/")
    assert (page.status_code, 'href="/tasks/7/"' in page.text) == (405, True)


def test_only_the_page_that_answers_a_form_is_marked(owner, signed_in):
    client = signed_in(owner)
    client.post("/videos/testVideo01/like/")
    client.get("/tasks/", headers=HTMX)
    assert ["follows-post" in client.get("/").text for _ in range(2)] == [True, False]


def test_a_refresh_leaves_messages_for_the_next_page(owner, signed_in):
    client = signed_in(owner)
    client.post("/time-zone/", {"time_zone": "Asia/Tokyo"})
    told = ["Times are now in" in client.get("/", headers=each).text for each in (HTMX, {})]
    assert told == [False, True]


def test_a_language_chosen_before_sign_in_is_kept_unless_the_person_has_one(owner, signed_in):
    for language in ("zh-hans", "en"):
        client = Client()
        client.post("/language/", {"language": language})
        client.post("/accounts/login/", SIGN_IN)
        page = signed_in(owner).get("/", headers={"Accept-Language": "en"})
        assert (page["Content-Language"], "退出" in page.text) == ("zh-hans", True)


def test_an_unknown_language_changes_nothing(owner, signed_in):
    signed_in(owner).post("/language/", {"language": "fr"})
    assert signed_in(owner).get("/")["Content-Language"] == "en"


def test_a_pages_own_zone_counts_until_the_person_chooses_another(owner, signed_in):
    client, page = signed_in(owner), "/tasks/?before=9&zone=Asia/Tokyo"
    assert "Time zone: Asia/Tokyo" in client.get(page).text
    assert "Time zone: UTC" in client.get("/tasks/?zone=../etc").text
    chosen = client.post("/time-zone/", {"time_zone": "Asia/Shanghai"}, query_params={"next": page})
    assert chosen.url == "/tasks/?before=9"
