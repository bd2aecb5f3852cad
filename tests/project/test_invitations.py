import re
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import Permission, User
from django.db import connection
from django.test import Client
from django.utils import timezone

from downloads.housekeeping.cleanup import cleanup_files
from project.accounts.forms import SignUpForm
from project.models import Invitation
from tests.helpers import run_jobs

PAGE, SEND = "/accounts/invitations/", "project.accounts.invitations.send_mail"


def let_invite(user):
    User.objects.filter(pk=user.pk).update(is_staff=True)
    user.user_permissions.add(Permission.objects.get(codename="add_invitation"))


@pytest.fixture
def host(owner, signed_in):
    let_invite(owner)
    return signed_in(owner)


def invite(client, invitee="ada@example.org"):
    return client.post(PAGE, {"invitee": invitee}, follow=True).context["rows"][0][1]


def accept(link, name="ada", client=None, **more):
    fields = {"username": name, "password1": "a long password", "password2": "a long password"}
    return (client or Client()).post(link, fields | more)


def test_a_link_makes_one_ordinary_account(host):
    link, guest = invite(host), Client()
    assert "has invited you" in guest.get(link).text
    assert "too short" in accept(link, password1="x", password2="x").text
    assert "already exists" in accept(link, "OWNER").text

    assert accept(link, client=guest, is_staff="on", is_superuser="on").url == "/"

    ada = guest.get("/accounts/").context["user"]
    assert (ada.username, ada.is_staff, ada.is_superuser) == ("ada", False, False)
    assert (Client().get(link).status_code, accept(link, "bruno").status_code) == (404, 404)
    assert User.objects.count() == 2


def test_two_people_at_once_get_one_account(host, monkeypatch):
    link, together, save = invite(host), threading.Barrier(2, timeout=30), SignUpForm.save

    def save_together(form, **options):
        together.wait()
        return save(form, **options)

    def status_of(name):
        try:
            return accept(link, name).status_code
        finally:
            connection.close()

    monkeypatch.setattr(SignUpForm, "save", save_together)
    with ThreadPoolExecutor(2) as pool:
        assert sorted(pool.map(status_of, ["ada", "bruno"])) == [302, 404]
    assert User.objects.count() == 2


def test_second_clicks_change_nothing(host):
    link = invite(host)
    assert (invite(host, " ada@example.org "), LogEntry.objects.count()) == (link, 1)
    assert accept(link).url == accept(link).url == "/"
    assert accept(link, password1="another one!", password2="another one!").status_code == 404


def test_looking_at_ones_own_link_does_not_use_it_up(host):
    link = invite(host)
    assert "still works" in accept(link, client=host).text
    assert accept(link).url == "/"


@pytest.mark.parametrize(
    "end", ["expired", "withdrawn", "inviter demoted", "permission lost", "inviter left", "cut"]
)
def test_a_link_ends(host, owner, end):
    link = invite(host)
    match end:
        case "expired":
            Invitation.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
        case "withdrawn":
            host.post(f"{PAGE}withdraw-{Invitation.objects.get().pk}/")
        case "inviter demoted":
            User.objects.update(is_staff=False)
        case "permission lost":
            owner.user_permissions.clear()
        case "inviter left":
            User.objects.update(is_active=False)
        case "cut":
            link = link[:-1]
    assert "does not work" in accept(link).text
    assert User.objects.count() == 1


def test_an_expired_invitation_makes_way_for_a_new_one_and_is_cleaned_up(host):
    old = invite(host)
    invite(host, "bruno")
    Invitation.objects.update(expires_at=timezone.now())
    assert invite(host) != old
    assert cleanup_files()["expired invitations"] == 1


def test_inviting_again_renews_the_link(host):
    link = invite(host)
    Invitation.objects.update(expires_at=timezone.now() + timedelta(minutes=2), mail="sent")
    assert invite(host) == link
    renewed = Invitation.objects.get()
    assert (renewed.may_be_mailed, (renewed.expires_at - timezone.now()).days) == (True, 6)


def test_a_link_is_shown_to_its_maker_and_to_superusers(host, friend, staff, signed_in):
    let_invite(friend)
    link, colleague = invite(host), signed_in(friend)
    assert invite(colleague) != link
    assert (link in colleague.get(PAGE).text, link in signed_in(staff).get(PAGE).text) == (
        False,
        True,
    )


@pytest.mark.parametrize("is_staff", [False, True])
def test_only_staff_with_the_permission_see_or_touch_invitations(
    host, friend, signed_in, smtp, is_staff
):
    invite(host)
    User.objects.filter(pk=friend.pk).update(is_staff=is_staff)
    assert (PAGE in host.get("/").text, PAGE in signed_in(friend).get("/").text) == (True, False)
    member, pk = signed_in(friend), Invitation.objects.get().pk
    assert member.get(PAGE).status_code == 403
    for path in (PAGE, f"{PAGE}mail-{pk}/", f"{PAGE}withdraw-{pk}/"):
        assert member.post(path, {"invitee": "x"}).status_code == 403


@pytest.mark.parametrize(("language", "subject"), [("en", "invites"), ("zh-hans", "邀请")])
def test_it_is_mailed_once_by_a_job(host, smtp, settings, language, subject):
    settings.SITE_URL = "http://comments.invalid"
    link = invite(host)
    for _ in range(2):
        host.post(f"{PAGE}mail-{Invitation.objects.get().pk}/", HTTP_ACCEPT_LANGUAGE=language)
    assert smtp.mails == []

    assert "code" not in str(run_jobs(SEND))

    [mail] = smtp.mails
    assert (mail["To"], subject in mail["Subject"]) == ("ada@example.org", True)
    assert re.findall(r"http://\S+", mail.get_content()) == [link]
    assert link.startswith(settings.SITE_URL)
    assert 'value="ada@example.org"' in Client().get(link).text


def test_a_mail_that_failed_is_shown_and_can_be_sent_again(host, smtp):
    invite(host)
    send = f"{PAGE}mail-{Invitation.objects.get().pk}/"
    smtp.stop()
    host.post(send)
    run_jobs(SEND)
    assert "could not be sent" in host.get(PAGE).text
    smtp.start()
    host.post(send)
    run_jobs(SEND)
    assert (len(smtp.mails), "Mailed" in host.get(PAGE).text) == (1, True)


def test_a_link_that_only_works_here_is_said_to(host, settings):
    assert "local-only" in host.get(PAGE, SERVER_NAME="127.0.0.1").text
    settings.SITE_URL = "http://comments.invalid"
    assert "local-only" not in host.get(PAGE, SERVER_NAME="127.0.0.1").text


@pytest.mark.parametrize(
    ("invitee", "address"),
    [
        ("Carol <carol@example.org>", "carol@example.org"),
        ("O'Neil, Carol <o'neil@example.org>;", "o'neil@example.org"),
        ('"carol@example.org" <carol@example.org>', "carol@example.org"),
        ("小雨（yu@example.org）", "yu@example.org"),
        ("Carol @carol", None),
        ("carol@example.org, dan@example.org", None),
    ],
)
def test_the_one_address_beside_a_name_is_mailed_without_the_name(host, smtp, invitee, address):
    host.post(PAGE, {"invitee": invitee})
    assert ("Send by mail" in host.get(PAGE).text) == bool(address)
    host.post(f"{PAGE}mail-{Invitation.objects.get().pk}/")
    run_jobs(SEND)
    assert [mail["To"] for mail in smtp.mails] == [address] * bool(address)
