"""An invitation and a forgotten password, from the menu to the new person's first page."""

import re

from playwright.sync_api import expect

from tests.browser.hands import click_twice, with_and_without_javascript
from tests.browser.test_every_page import faults_on
from tests.helpers import run_jobs, wait_until


def link_mailed_by(job, smtp):
    wait_until(lambda: run_jobs(f"project.accounts.{job}.send_mail"))
    [mail], smtp.mails = smtp.mails, []
    return re.search(r"http://\S+", mail.get_content())[0]


def fill(page, **fields):
    for name, value in fields.items():
        page.locator(f"#id_{name}").fill(value)


@with_and_without_javascript
def test_a_colleague_joins_and_later_resets_their_password(enter, staff, smtp, options):
    host, guest = enter(staff, **options), enter(**options)
    host.locator(".menu.account summary").click()
    host.locator('a[href="/accounts/invitations/"]').click()
    fill(host, invitee="ada@example.org")
    click_twice(host, "#invite button")
    expect(host.locator("#invitations li")).to_have_count(1)
    click_twice(host, "#invitations [formaction]")

    guest.goto(link_mailed_by("invitations", smtp))
    fill(guest, username="小雨", password1="a long password", password2="a long password")
    click_twice(guest, "main button")
    expect(guest.locator(".menu.account")).to_contain_text("小雨")
    guest.goto(link_mailed_by("addresses", smtp))
    click_twice(guest, "#confirm-address")
    expect(guest.locator(".notice.success")).to_be_visible()
    host.reload()
    expect(host.locator("#invitations")).to_have_count(0)

    guest.context.clear_cookies()
    guest.goto("/")
    guest.locator("#forgotten").click()
    fill(guest, email="ada@example.org")
    click_twice(guest, "main button")
    guest.goto(link_mailed_by("resets", smtp))
    fill(guest, new_password1="a newer password", new_password2="a newer password")
    click_twice(guest, "main button")
    guest.goto("/")
    fill(guest, username="小雨", password="a newer password")
    guest.keyboard.press("Enter")
    expect(guest.locator(".menu.account")).to_contain_text("小雨")


def test_a_link_is_copied_and_its_pages_fit_a_phone(enter, staff, smtp):
    phone = {"viewport": {"width": 360, "height": 800}}
    host = enter(staff, permissions=["clipboard-read", "clipboard-write"], **phone)
    host.goto("/accounts/invitations/")
    fill(host, invitee="ada@example.org")
    host.keyboard.press("Enter")
    host.locator("[data-copy]").click()
    expect(host.locator("[data-copy]")).to_have_text("Copied")
    faults, guest = faults_on(host, "invitations"), enter(**phone)

    guest.goto(host.evaluate("navigator.clipboard.readText()"))
    expect(guest.locator("main")).to_contain_text("has invited you")
    faults += faults_on(guest, "join")
    host.goto("/accounts/")
    host.get_by_text("Mail address").click()
    faults += faults_on(host, "address")
    guest.goto("/accounts/reset/")
    assert faults + faults_on(guest, "reset") == []
