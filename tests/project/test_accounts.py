from datetime import timedelta

import pytest
from axes.models import AccessAttempt, AccessLog
from django.contrib.auth.models import User
from django.core.management import call_command
from django.db.models import F
from django.test import Client

from downloads.housekeeping.expiry import expire_tasks
from downloads.models import Comment, DownloadTask, QuotaUse, Status
from downloads.slices import storing
from project.accounts.forms import SignUpForm
from social import queries, services
from social.models import Follow, Like, Share
from tests.helpers import add_video, exported, ids_of, reloaded, submit, true_ids, work_off

pytestmark = pytest.mark.slow

PASSWORD = "a password"
NEW_PASSWORD = "seven lanterns"
OFFICE, HOME = "192.0.2.1", "192.0.2.2"  # Only labels on requests: the client opens no socket.

both_doors = pytest.mark.parametrize("door", ["/accounts/login/", "/admin/login/"])


def is_signed_in(client):
    return client.get("/accounts/").status_code == 200


def sign_up(client, name, password=NEW_PASSWORD):
    data = {"username": name, "password1": password, "password2": password}
    return client.post("/accounts/sign-up/", data)


def try_password(door, name, password, address=OFFICE):
    return Client(REMOTE_ADDR=address).post(door, {"username": name, "password": password})


def delete(client, password=PASSWORD):
    return client.post("/accounts/delete/", {"password": password})


@pytest.fixture
def open_site(site, settings):
    settings.ALLOW_SIGNUP = True


@pytest.fixture
def lock_out(settings):
    def guess(door, name):
        return [try_password(door, name, "wrong") for _ in range(settings.AXES_FAILURE_LIMIT)][-1]

    return guess


def test_sign_up_is_closed_by_default(site, client):
    assert sign_up(client, "newcomer").status_code == 404
    assert "sign-up" not in client.get("/accounts/login/").text
    assert not User.objects.exists()


@pytest.mark.parametrize("name", ["newcomer", "小明", "a.b+c-d@example.org"])
def test_sign_up_signs_in_an_ordinary_account(open_site, client, name):
    assert "/accounts/sign-up/" in client.get("/accounts/login/").text
    assert sign_up(client, name).url == "/"
    assert is_signed_in(client)
    assert list(User.objects.values_list("username", "is_staff")) == [(name, False)]


@pytest.mark.parametrize(
    ("name", "password", "field"),
    [
        ("OWNER", NEW_PASSWORD, "username"),
        ("(command line)", NEW_PASSWORD, "username"),
        ("newcomer", "short", "password2"),
    ],
)
def test_sign_up_explains_a_refusal(open_site, owner, client, name, password, field):
    assert list(sign_up(client, name, password).context["form"].errors) == [field]
    assert User.objects.count() == 1


def test_a_name_taken_at_the_last_moment_is_a_form_error(open_site, client, monkeypatch):
    is_valid = SignUpForm.is_valid

    def then_a_rival(form):
        return is_valid(form) and User.objects.create_user("newcomer")

    monkeypatch.setattr(SignUpForm, "is_valid", then_a_rival)
    assert "already exists" in sign_up(client, "newcomer").text
    assert not is_signed_in(client)


def test_a_repeated_sign_up_signs_in_though_the_first_answer_was_lost(open_site, client):
    sign_up(Client(), "ｎewcomer ")
    assert sign_up(client, "ｎewcomer ").url == "/"
    assert is_signed_in(client)
    assert User.objects.count() == 1


def test_a_sign_up_that_its_twin_overtakes_signs_in(open_site, client, monkeypatch):
    is_valid = SignUpForm.is_valid

    def then_the_twin(form):
        return is_valid(form) and User.objects.create_user("newcomer", password=NEW_PASSWORD)

    monkeypatch.setattr(SignUpForm, "is_valid", then_the_twin)
    assert sign_up(client, "newcomer").url == "/"
    assert is_signed_in(client)


@pytest.mark.parametrize(("door", "name"), [("sign-up", "newcomer"), ("login", "owner")])
def test_a_second_click_may_carry_the_token_from_before_the_first(open_site, owner, door, name):
    client, path = Client(enforce_csrf_checks=True), f"/accounts/{door}/"
    data = {"username": name, "password": PASSWORD}
    data |= {"password1": NEW_PASSWORD, "password2": NEW_PASSWORD}
    data["csrfmiddlewaretoken"] = str(client.get(path).context["csrf_token"])

    assert client.post(path, data | {"csrfmiddlewaretoken": ""}).status_code == 403
    assert [client.post(path, data).get("Location") for _ in range(2)] == ["/", "/"]


def test_sign_up_does_not_try_the_password_of_an_older_account(open_site, client):
    sign_up(Client(), "newcomer")
    User.objects.update(date_joined=F("date_joined") - timedelta(minutes=2))
    assert "already exists" in sign_up(client, "newcomer").text
    assert not is_signed_in(client)


def test_guesses_at_sign_up_are_throttled_and_not_stored(open_site, settings):
    sign_up(Client(), "newcomer")
    guesser = Client(REMOTE_ADDR=OFFICE)
    for _ in range(settings.AXES_FAILURE_LIMIT):
        sign_up(guesser, "newcomer", "a near miss")

    assert sign_up(guesser, "newcomer").status_code == 429
    assert not is_signed_in(guesser)
    assert try_password("/accounts/login/", "newcomer", NEW_PASSWORD).status_code == 429
    assert "a near miss" not in str(AccessAttempt.objects.values().get())


def test_staff_can_add_people_while_sign_up_is_closed(staff, signed_in):
    data = {"username": "colleague", "password1": NEW_PASSWORD, "password2": NEW_PASSWORD}
    signed_in(staff).post("/admin/auth/user/add/", data)
    assert try_password("/accounts/login/", "colleague", NEW_PASSWORD).status_code == 302


def test_a_new_password_needs_the_old_one_and_ends_other_sessions(owner, signed_in):
    here, elsewhere = signed_in(owner), signed_in(owner)
    new = {"new_password1": NEW_PASSWORD, "new_password2": NEW_PASSWORD}

    here.post("/accounts/password/", {"old_password": "wrong", **new})
    assert reloaded(owner).check_password(PASSWORD)

    here.post("/accounts/password/", {"old_password": PASSWORD, **new})
    assert reloaded(owner).check_password(NEW_PASSWORD)
    assert is_signed_in(here)
    assert not is_signed_in(elsewhere)


@both_doors
def test_guessing_locks_out_one_name_at_one_address(staff, lock_out, door):
    User.objects.create_superuser("colleague", password=PASSWORD)
    refusal = lock_out(door, "staff")
    assert refusal.status_code == 429
    assert "Too many tries" in refusal.text

    assert try_password("/accounts/login/", "staff", PASSWORD).status_code == 429
    assert try_password("/admin/login/", "staff", PASSWORD).status_code == 429
    assert try_password(door, "colleague", PASSWORD).status_code == 302
    assert try_password(door, "staff", PASSWORD, HOME).status_code == 302


@both_doors
def test_a_lockout_ends_after_the_time_that_it_names(staff, lock_out, door):
    refusal = lock_out(door, "staff")
    cool_off = refusal.context["cooloff_timedelta"]
    assert f"Wait {cool_off // timedelta(minutes=1)} minutes" in refusal.text

    AccessAttempt.objects.update(attempt_time=F("attempt_time") - cool_off)
    assert try_password(door, "staff", PASSWORD).status_code == 302


@pytest.mark.parametrize("way", ["admin", "command", "code"])
def test_a_new_password_ends_that_persons_lockout(
    owner, friend, staff, signed_in, lock_out, monkeypatch, way
):
    for name in ("owner", "friend"):
        lock_out("/accounts/login/", name)
    friend.save()

    if way == "admin":
        new = {"password1": NEW_PASSWORD, "password2": NEW_PASSWORD}
        signed_in(staff).post(f"/admin/auth/user/{owner.pk}/password/", new)
    elif way == "command":
        monkeypatch.setattr("getpass.getpass", lambda prompt: NEW_PASSWORD)
        call_command("changepassword", "owner")
    else:
        owner.set_password(NEW_PASSWORD)
        owner.save()

    assert try_password("/accounts/login/", "owner", NEW_PASSWORD).status_code == 302
    assert try_password("/accounts/login/", "friend", PASSWORD).status_code == 429


def test_deleting_an_account_needs_its_password(owner, signed_in):
    client = signed_in(owner)
    assert "That is not your password." in delete(client, "wrong").text
    assert is_signed_in(client)


def test_deleting_an_account_takes_what_it_made_and_no_more(api, owner, friend, signed_in):
    task, kept = exported(owner, add_video(api)), exported(friend, add_video(api, id="testVideo02"))
    services.follow(owner, friend)
    services.follow(friend, owner)
    services.like(owner, kept.video)
    services.share(task, "EVERYONE")
    try_password("/accounts/login/", "owner", "wrong")
    client = signed_in(owner)

    assert delete(client).url == "/accounts/login/"

    assert not is_signed_in(client)
    assert list(User.objects.all()) == [friend]
    assert list(DownloadTask.objects.all()) == [kept]
    assert not task.file.storage.exists(task.file.name)
    assert kept.file.storage.exists(kept.file.name)
    assert not any(
        kind.objects.exists() for kind in (Follow, Like, Share, AccessAttempt, AccessLog)
    )
    assert queries.person_counts(friend).followers == queries.like_count(kept.video) == 0
    expire_tasks()
    assert set(Comment.objects.values_list("snapshot", flat=True)) == {kept.snapshot_id}


def test_a_running_slice_ends_cleanly_when_its_owner_leaves(
    api, owner, friend, signed_in, monkeypatch, caplog
):
    video, pack, client = add_video(api, threads=250), storing.pack, signed_in(owner)
    submit(owner, video)
    other = submit(friend, video)

    def leave_before_the_second_page(snapshot, threads):
        if snapshot.row_count and is_signed_in(client):
            delete(client)
        return pack(snapshot, threads)

    monkeypatch.setattr(storing, "pack", leave_before_the_second_page)
    work_off()

    assert list(User.objects.all()) == [friend]
    assert reloaded(other).status == Status.SUCCESS
    assert ids_of(other) == true_ids(video)
    assert QuotaUse.objects.filter(user=None).exists()
    assert [record for record in caplog.records if record.levelname == "ERROR"] == []


def test_the_last_superuser_cannot_leave(staff, signed_in):
    spare = User.objects.create_superuser("spare", is_active=False)
    assert "last superuser" in delete(signed_in(staff)).text
    assert User.objects.count() == 2

    spare.is_active = True
    spare.save()
    delete(signed_in(staff))
    assert list(User.objects.all()) == [spare]


@pytest.mark.parametrize("path", ["/accounts/login/", "/privacy/"])
def test_the_terms_and_policies_are_linked_without_signing_in(site, client, path):
    page = client.get(path).text
    assert 'href="https://www.youtube.com/t/terms"' in page
    assert 'href="https://policies.google.com/privacy"' in page
    assert 'href="/privacy/"' in page


def test_the_privacy_page_gives_this_installations_periods(site, client, settings):
    settings.RETENTION_DAYS, settings.REUSE_MINUTES = 12, 45
    page = client.get("/privacy/").text
    assert "12 days" in page
    assert "45 minutes" in page
    assert "does not say whose" in page
