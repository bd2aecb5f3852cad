"""Names in any script, at every place that takes one."""

import io
from contextlib import contextmanager, suppress

import pytest
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.core.management import CommandError, call_command
from django.db import connection
from django.test import Client

from project.accounts import names
from tests.helpers import reloaded
from tests.project.test_accounts import NEW_PASSWORD, sign_up, try_password
from tests.social.pages.steps import names_at

ZWNJ, ZWJ = "\u200c", "\u200d"
PERSIAN, SINHALA, THAI_WATER = f"علی{ZWNJ}رضا", f"ශ්{ZWJ}රී", "น้ำ"
GOOD = [
    *["नमस्ते", "สวัสดี", "தமிழ்", "বাংলা", "مُحَمَّد", "שָׁלוֹם", "ខ្មែរ", "လျှော့", "ਸਿੰਘ", "ދިވެހި"],
    *[PERSIAN, SINHALA, THAI_WATER, f"র{ZWJ}্যাব", f"അവന്{ZWJ}", "Ọ̀ṣun", "𠮷田", "राम_2.a@b"],
]
BAD = {
    "a space": "नमस्ते जी",
    "the built-in account": "(command line)",
    "a line break": "ada\n",
    "spaces once normalized": "\ufdfa",
    "a mark alone": "\u0301",
    "a mark on a sign": "ada.\u0301",
    "a mark of another script": "admin\u0e3a",
    "a doubled mark": "สวัสดี\u0e35",
    "a heap of marks": "x\u0300\u0301\u0302\u0303\u0304\u0305\u0306",
    "an enclosing mark": "a\u20dd",
    "a dot on a dot": "admi\u0307n",
    "a variation selector": "admin\ufe0f",
    "a grapheme joiner": "ad\u034fmin",
    "a Hangul filler": "admin\u3164",
    "a zero-width space": "ad\u200bmin",
    "a change of direction": "\u202enimda",
    "a joiner in Latin": f"ad{ZWJ}min",
    "a joiner at the start": f"{ZWNJ}علی",
    "a joiner at the end": f"علی{ZWNJ}",
    "two joiners": f"ශ්{ZWJ}{ZWJ}රී",
    "an emoji": "🍜",
}


@pytest.mark.parametrize("name", GOOD)
def test_the_spelling_of_any_language_is_allowed(name):
    names.validate(name)


@pytest.mark.parametrize("name", BAD.values(), ids=BAD)
def test_what_hides_or_deceives_is_refused(name):
    with pytest.raises(ValidationError):
        names.validate(name)


@pytest.fixture(params=["sign-up", "add", "rename", "command"])
def give(request, settings, staff, signed_in):
    """Tries to make an account of that name, and says whether there is one more for it."""
    settings.ALLOW_SIGNUP, admin = True, signed_in(staff)

    def add(name):
        data = {"username": name, "password1": NEW_PASSWORD, "password2": NEW_PASSWORD}
        admin.post("/admin/auth/user/add/", data)

    def rename(name):
        user, _ = User.objects.get_or_create(username="unnamed")
        data = {"username": name, "date_joined_0": "2020-01-01", "date_joined_1": "00:00"}
        admin.post(f"/admin/auth/user/{user.pk}/change/", data)

    def command(name):
        with suppress(CommandError):
            call_command("createsuperuser", "--noinput", username=name, email="", verbosity=0)

    ways = {"sign-up": lambda name: sign_up(Client(), name)}
    ways |= {"add": add, "rename": rename, "command": command}

    def attempt(name):
        named = User.objects.exclude(username="unnamed")
        before = named.count()
        ways[request.param](name)
        return named.count() > before

    return attempt


@pytest.mark.slow
def test_every_door_has_the_same_rule(give):
    assert [name for name in GOOD if not give(name)] == []
    assert [name for name in BAD.values() if name == name.strip() and give(name)] == []
    assert not give("ก" * 151)


@pytest.mark.slow
def test_a_name_is_taken_whatever_its_case_and_joiners(give):
    assert all(map(give, [PERSIAN, "नमस्ते", THAI_WATER, "Иван"]))
    assert not any(map(give, ["علیرضا", f"नमस्{ZWJ}ते", THAI_WATER, "иван"]))


@pytest.mark.slow
def test_they_sign_in_and_are_found(owner, staff, signed_in, settings):
    settings.ALLOW_SIGNUP, client, admin = True, signed_in(owner), signed_in(staff)
    for name in GOOD:
        sign_up(Client(), name)
        assert try_password("/accounts/login/", name, NEW_PASSWORD).status_code == 302, name
        assert names_at(client, "/people/", q=name) == [names.as_stored(name)]
        assert admin.get("/admin/auth/user/", {"q": name}).context["cl"].result_count == 1, name
    assert names_at(client, "/people/", q="علیرضا") == [PERSIAN]
    assert names_at(client, "/people/", q="สดี") == ["สวัสดี"]


def test_the_commands_find_a_name_as_it_is_typed(site, monkeypatch):
    user, output = User.objects.create_user(THAI_WATER), io.StringIO()
    try_password("/accounts/login/", THAI_WATER, "wrong")
    call_command("axes_reset_username", THAI_WATER, stdout=output)
    assert output.getvalue() == "1 attempts removed.\n"

    monkeypatch.setattr("getpass.getpass", lambda prompt: NEW_PASSWORD)
    call_command("changepassword", THAI_WATER, stdout=output)
    assert reloaded(user).check_password(NEW_PASSWORD)


@contextmanager
def collated(collation):
    change = "ALTER TABLE auth_user MODIFY username varchar(150) CHARACTER SET utf8mb4 {} NOT NULL"
    with connection.cursor() as cursor:
        cursor.execute("SHOW FULL COLUMNS FROM auth_user LIKE 'username'")
        before = cursor.fetchone()[2]
        cursor.execute(change.format(f"COLLATE {collation}"))
        try:
            yield
        finally:
            cursor.execute(change.format(f"COLLATE {before}"))


@pytest.mark.skipif(connection.vendor != "mysql", reason="SQLite compares names exactly")
@pytest.mark.parametrize(
    ("collation", "first", "second"),
    [("utf8mb4_general_ci", "𠮷田", "𠀋田"), ("utf8mb4_unicode_520_ci", "ป่า", "ป้า")],
)
def test_two_names_that_the_database_confuses_get_a_clear_refusal(
    site, settings, collation, first, second
):
    settings.ALLOW_SIGNUP = True
    with collated(collation):
        sign_up(Client(), first)
        assert "cannot tell that name from one that is taken" in sign_up(Client(), second).text
        assert sign_up(Client(), f"{second}2").url == "/"
