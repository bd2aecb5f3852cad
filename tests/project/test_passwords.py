"""What becomes of API tokens when a password is replaced."""

import io

import pytest
from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.contrib.auth.tokens import default_token_generator
from django.core.management import call_command
from django.test import Client

from tests.downloads.api.conftest import Script

PASSWORD = "a new password"
NEW = {"new_password1": PASSWORD, "new_password2": PASSWORD}


def works(script):
    return script.send("get", "/downloads").status_code == 200


@pytest.fixture
def script(owner):
    return Script(owner)


@pytest.mark.parametrize("way", ["link", "admin", "turned off in the admin", "command"])
def test_a_reset_ends_that_persons_tokens(script, owner, staff, signed_in, monkeypatch, way):
    others, in_admin = Script(staff), f"/admin/auth/user/{owner.pk}/password/"
    assert works(script)
    match way:
        case "link":
            code = f"{owner.pk}.{default_token_generator.make_token(owner)}"
            told = Client().get(f"/accounts/reset/new/?code={code}").text
            Client().post(f"/accounts/reset/new/?code={code}", NEW)
        case "admin":
            told = signed_in(staff).get(in_admin).text
            signed_in(staff).post(in_admin, {"password1": PASSWORD, "password2": PASSWORD})
        case "turned off in the admin":
            told = signed_in(staff).get(in_admin).text
            signed_in(staff).post(in_admin, {"usable_password": "false", "unset-password": "1"})
        case "command":
            monkeypatch.setattr("getpass.getpass", lambda prompt: PASSWORD)
            told = call_command("changepassword", "owner", stdout=io.StringIO())
    assert (works(script), works(others), "API tokens" in told) == (False, True, True)


@pytest.mark.parametrize("page", ["/accounts/password/", "/admin/password_change/"])
@pytest.mark.parametrize("choice", [{"revoke_tokens": "on"}, {}])
def test_a_change_offers_to_end_them(staff, signed_in, page, choice):
    script, client = Script(staff), signed_in(staff)
    assert " checked" in str(client.get(page).context["form"]["revoke_tokens"])
    client.post(page, NEW | choice | {"old_password": "a guess"})
    assert works(script)

    answer = client.post(page, NEW | choice | {"old_password": "a password"}, follow=True)

    assert User.objects.get().check_password(PASSWORD)
    assert (works(script), "tokens are revoked" in answer.text) == (not choice, bool(choice))


def test_a_renewed_hash_is_no_new_password(script, owner, settings):
    settings.PASSWORD_HASHERS = [
        *settings.PASSWORD_HASHERS,
        "django.contrib.auth.hashers.ScryptPasswordHasher",
    ]
    User.objects.update(password=make_password("a password", hasher="scrypt"))
    Client().post("/accounts/login/", {"username": "owner", "password": "a password"})
    assert (User.objects.get().password.startswith("scrypt"), works(script)) == (False, True)


def test_an_account_without_a_password_keeps_its_tokens_when_it_is_edited(site):
    robot = User.objects.create_user("robot")
    script, robot.first_name = Script(robot), "Nightly"
    robot.save()
    assert works(script)
