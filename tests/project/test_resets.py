import re
from datetime import datetime, timedelta

import pytest
from django.contrib.auth.models import User
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.test import Client

from project.accounts import addresses, resets
from project.models import Preferences, ResetMail
from tests.helpers import run_jobs

PAGE, SEND = "/accounts/reset/", "project.accounts.resets.send_mail"
ADDRESS = "/accounts/reset/address/"
NEW = {"new_password1": "a new password", "new_password2": "a new password"}


@pytest.fixture
def forgetful(owner, smtp, signed_in):
    client = signed_in(owner)
    client.post(ADDRESS, {"email": "Ada@example.org", "password": "a password"})
    owner.refresh_from_db()
    addresses.confirm(owner)
    return client


def ask(address="ada@EXAMPLE.org"):
    return Client().post(PAGE, {"email": address}, follow=True)


def link_in(mail):
    [link] = re.findall(r"http://testserver(\S+)", mail.get_content())
    return link


def signs_in(password):
    fields = {"username": "owner", "password": password}
    return Client().post("/accounts/login/", fields).status_code == 302


def test_a_link_gives_a_new_password_once_and_ends_a_lockout(forgetful, smtp):
    assert not any(signs_in("a guess") for _ in range(6))
    ask()
    arguments = run_jobs(SEND)
    link, client = link_in(smtp.mails[0]), Client()
    path, token = link.split("?code=")
    assert (path, token[-20:] in str(arguments)) == ("/accounts/reset/new/", False)
    assert "has been used" in client.post(link[:-1], NEW).text

    assert client.post(link, NEW).url == "/accounts/login/"

    assert (signs_in("a new password"), signs_in("a password")) == (True, False)
    assert forgetful.get("/accounts/").status_code == 302
    assert "has been used" in Client().get(link).text


def test_a_link_lasts_an_hour(forgetful, smtp, monkeypatch):
    ask()
    run_jobs(SEND)
    for minutes, has_ended in [(59, False), (61, True)]:
        later = datetime.now() + timedelta(minutes=minutes)  # noqa: DTZ005
        monkeypatch.setattr(PasswordResetTokenGenerator, "_now", lambda _, later=later: later)
        assert ("has expired" in Client().get(link_in(smtp.mails[0])).text) == has_ended


def test_the_answer_does_not_tell_who_has_an_account(forgetful, smtp):
    answers = [ask("nobody@example.org")]
    User.objects.update(is_active=False)
    answers.append(ask())
    assert run_jobs(SEND) == []
    User.objects.update(is_active=True)
    answers.append(ask())
    assert len({str(*answer.context["messages"]) for answer in answers}) == 1


def test_a_browser_that_was_left_signed_in_cannot_redirect_the_link(forgetful):
    forgetful.post(ADDRESS, {"email": "other@example.org", "password": "a guess"})
    ask("other@example.org")
    assert run_jobs(SEND) == []
    assert "Ada@example.org" in forgetful.get("/accounts/").text


def test_nobody_is_flooded(forgetful):
    for _ in range(3):
        ask()
    assert len(run_jobs(SEND)) == 1
    ResetMail.objects.update(asked_at=ResetMail.objects.get().asked_at - resets.BETWEEN_MAILS)
    ask()
    assert len(run_jobs(SEND)) == 1


def test_it_outlasts_a_short_outage_and_is_in_their_language(forgetful, smtp, owner):
    Preferences.objects.update_or_create(user=owner, defaults={"language": "zh-hans"})
    smtp.stop()
    ask()
    run_jobs(SEND)
    smtp.start()
    run_jobs(SEND)
    assert [mail["Subject"] for mail in smtp.mails] == ["重置 Threadsheet 密码"]
    assert run_jobs(SEND) == []


def test_it_is_given_up_in_the_end(forgetful, smtp):
    smtp.stop()
    ask()
    assert [len(run_jobs(SEND)) for _ in range(5)] == [1, 1, 1, 1, 0]


def test_it_is_offered_only_with_a_mail_server(site, client, settings):
    assert (client.get(PAGE).status_code, PAGE in client.get("/accounts/login/").text) == (
        404,
        False,
    )
    settings.EMAIL_URL = "smtp://127.0.0.1:0"
    assert PAGE in client.get("/accounts/login/").text


def test_a_second_request_is_told_of_the_limit_as_anyone_is(forgetful):
    asked = ["ada@example.org", "ada@example.org", "nobody@example.org"]
    [answer] = {str(*ask(each).context["messages"]) for each in asked}
    assert "unless it was sent one in the last 5 minutes" in answer


def test_a_link_that_was_used_does_not_hold_the_next_one_back(forgetful, smtp):
    ask()
    run_jobs(SEND)
    Client().post(link_in(smtp.mails[0]), NEW)
    ask()
    assert len(run_jobs(SEND)) == 1
