"""An address gets nothing but its confirmation until its owner has confirmed it."""

import re
import sqlite3
from contextlib import closing
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.core import signing
from django.db.models import F
from django.test import Client

from project.models import AddressCheck, Preferences
from tests.helpers import run_jobs

PAGE, ADA = "/accounts/reset/address/", "ada@example.org"
SEND = "project.accounts.addresses.send_mail"


@pytest.fixture
def browser(owner, smtp, signed_in):
    return signed_in(owner)


def give(client, address=ADA):
    return client.post(PAGE, {"email": address, "password": "a password"}, follow=True)


def mails(smtp):
    run_jobs(SEND)
    new, smtp.mails = smtp.mails, []
    return new


def link(smtp):
    [mail] = mails(smtp)
    [path] = re.findall(r"http://testserver(\S+)", mail.get_content())
    return path


def gets_a_reset(smtp, address=ADA):
    Client().post("/accounts/reset/", {"email": address})
    run_jobs("project.accounts.resets.send_mail")
    new, smtp.mails = smtp.mails, []
    return bool(new)


def wait(**span):
    AddressCheck.objects.update(asked_at=F("asked_at") - timedelta(**span))


def sign_in(name="owner"):
    fields = {"username": name, "password": "a password"}
    return Client().post("/accounts/login/", fields, follow=True)


def test_an_address_can_reset_the_password_once_it_is_confirmed(browser, smtp):
    assert "not confirmed" in give(browser).text
    path = link(smtp)
    assert ADA in browser.get(path).text
    assert not gets_a_reset(smtp), "opening the link confirms nothing"

    for _ in range(2):
        assert "is confirmed" in browser.post(path, follow=True).text

    assert "not confirmed" not in browser.get("/accounts/").text
    assert gets_a_reset(smtp)


def test_the_holder_of_a_mistyped_address_can_do_nothing(browser, smtp, outsider, signed_in):
    give(browser)
    path, member = link(smtp), signed_in(outsider)
    give(member)
    mails(smtp)
    assert Client().post(path).url.startswith("/accounts/login/")
    assert "does not work" in member.post(path).text
    assert not gets_a_reset(smtp)


def test_signing_in_leads_back_to_the_link(browser, smtp):
    give(browser)
    path, phone = link(smtp), Client()
    fields = {"username": "owner", "password": "a password"}
    assert phone.post(phone.get(path).url, fields).url == path
    assert mails(smtp) == []


@pytest.mark.parametrize("end", ["expired", "another address", "cut", "missing"])
def test_a_link_ends(browser, smtp, monkeypatch, end):
    with monkeypatch.context() as earlier:
        if end == "expired":
            earlier.setattr(signing.TimestampSigner, "timestamp", lambda _: "1")
        give(browser)
        path = link(smtp)
    match end:
        case "another address":
            give(browser, "other@example.org")
        case "cut":
            path = path[:-1]
        case "missing":
            path = path.partition("?")[0]
    assert "does not work" in browser.post(path).text
    assert not AddressCheck.objects.get().is_confirmed


@pytest.mark.parametrize("way", ["its owner", "the admin", "SQL"])
def test_a_changed_address_is_not_confirmed(browser, smtp, owner, staff, signed_in, way):
    give(browser)
    browser.post(link(smtp))
    Client().post("/accounts/reset/", {"email": ADA})  # Its job runs after the change.
    match way:
        case "its owner":
            give(browser, "other@example.org")
        case "the admin":
            fields = {"username": "owner", "is_active": "on", "email": "other@example.org"}
            joined = {"date_joined_0": "2025-01-01", "date_joined_1": "00:00"}
            signed_in(staff).post(f"/admin/auth/user/{owner.pk}/change/", fields | joined)
        case "SQL":
            User.objects.filter(pk=owner.pk).update(email="other@example.org")
    assert (gets_a_reset(smtp), gets_a_reset(smtp, "other@example.org")) == (False, False)


def test_saving_it_again_keeps_it_and_clearing_it_leaves_no_trace(browser, smtp):
    give(browser)
    browser.post(link(smtp))
    wait(minutes=5)
    assert ("not confirmed" in give(browser).text, mails(smtp)) == (False, [])
    give(browser, "")
    assert (ADA in str(list(AddressCheck.objects.values())), mails(smtp)) == (False, [])


@pytest.mark.parametrize("address", ["nobody", "a@example.org\nBcc: b@example.org"])
def test_what_is_no_address_is_refused(browser, address):
    assert list(give(browser, address).context["form"].errors) == ["email"]


def test_a_second_click_sends_nothing_and_a_later_one_sends_again(browser, smtp):
    give(browser), give(browser)
    first = link(smtp)
    wait(seconds=61)
    give(browser)
    assert len(mails(smtp)) == 1
    assert "is confirmed" in browser.post(first, follow=True).text


def test_an_address_is_stored_as_the_admin_would_save_it_again(owner, smtp, signed_in):
    form = {"password": "a password", "email": "Ann@Example.org"}
    signed_in(owner).post("/accounts/reset/address/", form)
    owner.refresh_from_db()
    assert owner.email == "Ann@example.org"


def test_an_account_has_five_links_a_day(browser, smtp):
    sent = [(give(browser, f"{n}@example.org").text, len(mails(smtp))) for n in range(6)]
    assert [("tomorrow" in text, count) for text, count in sent] == [(False, 1)] * 5 + [(True, 0)]
    wait(days=1)
    give(browser, "5@example.org")
    assert len(mails(smtp)) == 1


def test_so_has_an_address_that_many_accounts_give(site, smtp, signed_in):
    for n in range(7):
        give(signed_in(User.objects.create_user(f"member{n}", password="a password")))
    assert len(mails(smtp)) == 5


def test_signing_up_sends_a_confirmation_with_no_word_of_the_members(site, smtp, settings):
    settings.ALLOW_SIGNUP = True
    passwords = {"password1": "a long password", "password2": "a long password"}
    for _ in range(2):
        fields = {"username": "cheap-pills.example", "email": ADA} | passwords
        Client().post("/accounts/sign-up/", fields)
    assert "code" not in str(run_jobs(SEND))
    [mail] = smtp.mails
    assert (mail["To"], "pills" in mail["Subject"] + mail.get_content()) == (ADA, False)


def test_an_address_from_elsewhere_is_asked_once_at_sign_in(owner, friend, smtp):
    User.objects.filter(pk=owner.pk).update(email=ADA)
    Preferences.objects.create(user=owner, language="zh-hans")
    assert ADA in sign_in().text
    wait(days=2)
    sign_in(), sign_in("friend")
    assert [each["Subject"] for each in mails(smtp)] == ["请确认你在 Threadsheet 的邮箱地址"]


def test_the_confirmation_outlasts_a_short_outage(browser, smtp):
    smtp.stop()
    give(browser)
    run_jobs(SEND)
    smtp.start()
    assert len(mails(smtp)) == 1


def test_a_site_without_a_mail_server_asks_nothing(owner, signed_in):
    User.objects.update(email=ADA)
    assert "confirm" not in sign_in().text + signed_in(owner).get("/accounts/").text
    assert (signed_in(owner).get(PAGE).status_code, run_jobs(SEND)) == (404, [])


@pytest.mark.slow
def test_two_stored_addresses_become_one_that_is_not_confirmed(manage, tmp_path):
    stored = [(ADA, "news@example.org"), ("", "news@example.org"), (ADA, ""), ("", "")]
    for target in (["django_q"], ["auth"], ["downloads", "0015"]):
        assert manage("migrate", *target).returncode == 0
    with closing(sqlite3.connect(tmp_path / "new/data/threadsheet.sqlite3")) as database:
        for pk, (own, for_mails) in enumerate(stored, 1):
            database.execute(
                "INSERT INTO auth_user (id, username, email, password, first_name, last_name, "
                "is_superuser, is_staff, is_active, date_joined) "
                "VALUES (?, ?, ?, '', '', '', 0, 0, 1, '2025-01-01')",
                (pk, f"member{pk}", own),
            )
            database.execute(
                "INSERT INTO downloads_subscription (user_id, address, downloads, digests, "
                "origin, language) VALUES (?, ?, 0, 1, '', 'en')",
                (pk, for_mails),
            )
        database.commit()

        assert manage("migrate").returncode == 0

        now = database.execute(
            "SELECT email, digests FROM auth_user JOIN downloads_subscription "
            "ON user_id = auth_user.id ORDER BY user_id"
        )
        assert list(now) == [(ADA, 1), ("news@example.org", 1), (ADA, 1), ("", 1)]
        assert list(database.execute("SELECT * FROM project_addresscheck")) == []
