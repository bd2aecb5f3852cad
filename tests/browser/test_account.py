"""A new token, and an invitation's mail."""

from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from project.accounts import tokens
from project.models import Token
from tests.browser.hands import click_twice, with_and_without_javascript
from tests.helpers import run_jobs, wait_until

PHONE = {"viewport": {"width": 360, "height": 640}}
CLIPBOARD = {"permissions": ["clipboard-read", "clipboard-write"]}


def ask_for_token(page, label):
    page.locator("#id_label").fill(label)
    click_twice(page, "#make-token")


@with_and_without_javascript
def test_a_token_is_shown_once_whichever_way_one_goes(enter, owner, options):
    for number in range(10):
        tokens.create(owner, f"old {number}")
    page, addresses = enter(owner, **options, **PHONE), []
    page.on("request", lambda request: addresses.append(request.url))
    page.goto("/accounts/")
    ask_for_token(page, "laptop")
    expect(page.locator("#new-token")).to_be_in_viewport(timeout=5000)
    token = page.locator("#new-token").input_value()
    assert tokens.find(token).label == "laptop"
    sessions = [each.get_decoded() for each in Session.objects.all()]
    assert token not in f"{addresses} {page.context.cookies()} {sessions} {Token.objects.values()}"

    page.goto("/tasks/")
    for move in (page.go_back, page.go_back, page.go_forward, page.reload):
        move()
        expect(page.locator("#tokens li")).to_have_count(11)
        assert token not in page.content()

    ask_for_token(page, "old 3")
    expect(page.locator("#tokens .errorlist")).to_be_in_viewport(timeout=5000)
    expect(page.locator("#id_label")).to_have_value("old 3")


def test_a_token_is_copied_also_on_a_site_without_https(enter, owner):
    page = enter(owner, **CLIPBOARD)
    reader = page.context.new_page()
    reader.goto("/privacy/")
    for label in ("https", "http"):
        page.goto("/accounts/")
        ask_for_token(page, label)
        page.locator("[data-copy]").click(timeout=5000)
        expect(page.locator("[data-copy]")).to_have_text("Copied")
        assert tokens.find(reader.evaluate("navigator.clipboard.readText()")).label == label
        page.add_init_script("delete Navigator.prototype.clipboard")


def test_an_open_page_learns_that_a_mail_has_failed(enter, staff, smtp):
    page = enter(staff)
    page.goto("/accounts/invitations/")
    page.locator("#id_invitee").fill("carol@example.org")
    page.keyboard.press("Enter")
    smtp.stop()
    page.get_by_text("Send by mail").click()
    expect(page.locator("#invitations")).to_contain_text("on its way")
    wait_until(lambda: run_jobs("project.accounts.invitations.send_mail"))
    expect(page.locator("#invitations")).to_contain_text("could not be sent", timeout=10_000)
    expect(page.get_by_text("Send by mail")).to_be_enabled()
    expect(page.locator("[data-copy]")).to_be_visible()
