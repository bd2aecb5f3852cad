import re
from datetime import UTC, datetime
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.test import Client

from downloads.housekeeping.accounts import delete_account
from project.accounts import tokens
from project.models import Token

from .conftest import Script

TOKEN = re.compile(r"threadsheet_[0-9a-f]{48}")


def status_with(token):
    return Client().get("/api/v1/watches", headers={"Authorization": f"Bearer {token}"}).status_code


def command(*arguments):
    call_command("token", *arguments, stdout=(out := StringIO()), stderr=out)
    return out.getvalue()


def test_it_is_shown_once_stored_hashed_and_can_be_revoked(owner, outsider, signed_in):
    client = signed_in(owner)
    answer = client.post("/accounts/", {"label": "<laptop>"}, follow=True)
    [token] = TOKEN.findall(answer.text)
    assert "no-store" in answer["Cache-Control"]
    assert token[-20:] not in f"{Token.objects.values().get()} {client.cookies}"
    assert status_with(token) == 200
    reloaded = client.post("/accounts/", {"label": "<laptop>"}, follow=True).text
    assert "revoke it first" in reloaded
    assert ("&lt;laptop&gt;" in reloaded, TOKEN.search(reloaded)) == (True, None)
    revoke = f"/accounts/revoke-token-{Token.objects.get().pk}/"
    signed_in(outsider).post(revoke)
    assert status_with(token) == 200
    assert [client.post(revoke).url for _ in range(2)] == ["/accounts/"] * 2
    assert status_with(token) == 401


def test_it_dies_with_its_account(owner):
    token = tokens.create(owner, "a")
    owner.is_active = False
    owner.save()
    assert status_with(token) == 401
    delete_account(owner)
    assert not Token.objects.exists()


def test_nothing_else_signs_in(owner, signed_in):
    token, client = tokens.create(owner, "a"), signed_in(owner)
    for response in (
        client.get("/api/v1/downloads"),
        Client().get(f"/api/v1/watches?token={token}"),
    ):
        assert (response.status_code, response.json()["code"]) == (401, "bad_token")
    assert [status_with(each) for each in ("", token[:-1], Token.objects.get().digest)] == [401] * 3
    assert Client(headers={"Authorization": f"Bearer {token}"}).get("/accounts/").status_code == 302


def test_the_operators_command(owner):
    token = command("create", "owner").splitlines()[-1]
    assert status_with(token) == 200
    number, name, _, label = command("list").rstrip().split("\t")
    assert (name, label) == ("owner", "command line")
    command("revoke", number)
    assert status_with(token) == 401


@pytest.mark.parametrize(
    "arguments",
    [
        ("create", "nobody"),
        ("create", "(command line)"),
        ("create", "owner", "--label", "x" * 61),
        ("revoke", "1"),
    ],
)
def test_the_command_refuses_with_status_2(owner, arguments):
    with pytest.raises(CommandError) as refusal:
        command(*arguments)
    assert (refusal.value.returncode, Token.objects.count()) == (2, 0)


def test_a_person_has_only_so_many(owner, signed_in, monkeypatch):
    monkeypatch.setattr(tokens, "MOST_PER_PERSON", 1)
    command("create", "owner")
    refused = signed_in(owner).post("/accounts/", {"label": "b"}, follow=True)
    assert "Revoke one first" in refused.text
    with pytest.raises(CommandError, match="can have 1 tokens"):
        command("create", "owner")


def test_the_rate_is_the_accounts_whichever_token_it_uses(owner, outsider, settings, travel):
    settings.API_REQUESTS_PER_MINUTE = 3
    travel(to=datetime.now(UTC).replace(second=0))
    first, second = Script(owner), Script(owner)
    for script in (first, second, first, Script(outsider)):
        script.get("/watches")
    refused = second.send("get", "/watches")
    assert (refused.status_code, refused.json()["code"]) == (429, "too_many_requests")
    travel(seconds=int(refused["Retry-After"]))
    second.get("/watches")


def test_one_that_is_sent_wrongly_reaches_no_log(owner, settings, caplog):
    settings.DEBUG, token = True, tokens.create(owner, "a")
    assert Client().get("/api/v1/watches", headers={"Authorization": token}).status_code == 401
    assert token not in caplog.text


def test_only_the_page_that_answers_the_form_makes_its_token(owner, signed_in):
    client = signed_in(owner)
    answers = [client.post("/accounts/", {"label": each}).url for each in ("one tab", "another")]
    client.get("/accounts/")
    assert not owner.tokens.exists()
    for address in answers:
        assert 'id="new-token"' in client.get(address).text
    assert [each.label for each in owner.tokens.order_by("pk")] == ["one tab", "another"]
    owner.tokens.all().delete()
    client.get(answers[0])
    assert not owner.tokens.exists()
