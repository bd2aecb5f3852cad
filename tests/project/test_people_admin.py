"""Changing and deleting people in the admin."""

from threading import Event, Lock

import pytest
from axes.models import AccessAttempt
from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import Permission, User

from downloads.housekeeping import accounts
from tests.helpers import reloaded
from tests.project.test_accounts import try_password
from tests.social.helpers import at_once

pytestmark = pytest.mark.slow

PEOPLE = "/admin/auth/user/"
REFUSAL = "That would leave no active superuser"
SUPERUSERS = User.objects.filter(is_active=True, is_staff=True, is_superuser=True)


def change(client, user, without="", **fields):
    powers = {each: "on" for each in ("is_active", "is_staff", "is_superuser") if each != without}
    data = {"username": user.username, "date_joined_0": "2020-01-01", "date_joined_1": "00:00"}
    return client.post(f"{PEOPLE}{user.pk}/change/", data | powers | fields, follow=True)


def delete(client, user):
    return client.post(f"{PEOPLE}{user.pk}/delete/", {"post": "yes"}, follow=True)


def delete_selected(client, *users):
    data = {"action": "delete_selected", "_selected_action": [user.pk for user in users]}
    return client.post(PEOPLE, data | {"post": "yes"}, follow=True)


WAYS_OUT = {
    "deactivate": lambda client, user: change(client, user, without="is_active"),
    "demote": lambda client, user: change(client, user, without="is_superuser"),
    "leave the staff": lambda client, user: change(client, user, without="is_staff"),
    "delete": delete,
    "delete selected": delete_selected,
}
every_way_out = pytest.mark.parametrize("remove", WAYS_OUT.values(), ids=WAYS_OUT)


@pytest.fixture
def deputy(site):
    return User.objects.create_superuser("deputy")


@every_way_out
def test_the_last_superuser_stays(staff, signed_in, remove):
    User.objects.create_superuser("inactive", is_active=False)
    User.objects.create_user("not.staff", is_superuser=True)
    assert REFUSAL in remove(signed_in(staff), staff).text
    assert list(SUPERUSERS.all()) == [staff]
    assert not LogEntry.objects.exists()


@every_way_out
def test_other_staff_cannot_remove_the_last_superuser(staff, signed_in, remove):
    clerk = User.objects.create_user("clerk", is_staff=True)
    clerk.user_permissions.set(Permission.objects.filter(codename__endswith="_user"))
    assert REFUSAL in remove(signed_in(clerk), staff).text


@every_way_out
def test_one_of_two_may_go(staff, deputy, signed_in, remove):
    remove(signed_in(staff), staff)
    assert list(SUPERUSERS.all()) == [deputy]


@every_way_out
def test_of_two_who_go_at_once_one_stays(staff, deputy, signed_in, remove, monkeypatch):
    is_last, first, rival_has_looked = accounts.is_last_superuser, Lock(), Event()

    def give_the_rival_time_to_look(*users):
        answer = is_last(*users)
        rival_has_looked.wait(0.5) if first.acquire(blocking=False) else rival_has_looked.set()
        return answer

    monkeypatch.setattr(accounts, "is_last_superuser", give_the_rival_time_to_look)
    one, other = signed_in(staff), signed_in(deputy)
    pages = at_once(lambda: remove(one, staff), lambda: remove(other, deputy))
    assert sorted(REFUSAL in page.text for page in pages) == [False, True]
    assert SUPERUSERS.count() == 1


def test_a_selection_that_holds_every_superuser_is_refused_whole(owner, staff, deputy, signed_in):
    assert REFUSAL in delete_selected(signed_in(staff), owner, staff, deputy).text
    assert User.objects.count() == 3


def test_the_refusal_comes_before_the_question(staff, signed_in):
    assert REFUSAL in signed_in(staff).get(f"{PEOPLE}{staff.pk}/delete/", follow=True).text


def test_the_last_superuser_can_change_the_rest(staff, signed_in):
    change(signed_in(staff), staff, username="Stäff")
    assert reloaded(staff).username == "Stäff"


@pytest.mark.parametrize("remove", [delete, delete_selected])
def test_deleting_a_person_forgets_their_failed_sign_ins(owner, friend, staff, signed_in, remove):
    for name in ("owner", "friend"):
        try_password("/accounts/login/", name, "wrong")
    assert "uccessfully" in remove(signed_in(staff), owner).text
    assert set(User.objects.all()) == {friend, staff}
    assert AccessAttempt.objects.get().username == "friend"
