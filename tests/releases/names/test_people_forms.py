"""The forms of accounts and the library. Each field is posted, and must have its effect."""

from django.contrib.auth.models import User

from social import queries
from tests.releases.names.member import LINK, VIDEO

PASSWORD, NEW_PASSWORD = "a first password", "a second password"


def test_an_account_is_made_used_changed_and_deleted(site, client, settings):
    settings.ALLOW_SIGNUP = True

    def is_signed_in_after(path, **fields):
        assert client.post(f"/accounts/{path}/", fields).status_code == 302, path
        return client.get("/tasks/").status_code == 200

    assert is_signed_in_after("sign-up", username="ada", password1=PASSWORD, password2=PASSWORD)
    change = {"new_password1": NEW_PASSWORD, "new_password2": NEW_PASSWORD}
    assert is_signed_in_after("password", old_password=PASSWORD, **change)
    assert not is_signed_in_after("logout")
    sign_in = {"username": "ada", "password": NEW_PASSWORD, "next": "/library/"}
    assert client.post("/accounts/login/", sign_in).url == "/library/"
    assert not is_signed_in_after("delete", password=NEW_PASSWORD)
    assert not User.objects.filter(username="ada")


def test_the_demo_is_entered_with_one_click(staff, client, settings):
    settings.DEMO = True
    assert client.post("/accounts/login/demo/", SERVER_NAME="localhost").url == "/"
    assert client.get("/tasks/").status_code == 200


def test_the_language_and_the_time_zone_are_chosen(member):
    assert member.post("/language/", language="zh-hans", next="/tasks/") == "/tasks/"
    assert '<html lang="zh-hans"' in member.text("/")
    assert member.post("/time-zone/?next=/tasks/", time_zone="Asia/Shanghai") == "/tasks/"
    [first, *_] = member.rows(member.finish("/", links=LINK, format="jsonl"))
    assert first["published_at"] == "2025-06-01T20:00:00+08:00"


def test_follows_and_likes_are_given_and_taken_back(member, owner, friend):
    for prefix, holds in [("", True), ("un", False)]:
        for path in (f"/people/{friend.pk}/{prefix}follow/", f"/videos/{VIDEO.id}/{prefix}like/"):
            assert member.post(path, next="/library/") == "/library/"
        assert queries.is_following(owner, friend) == holds
        assert queries.has_liked(owner, member.task.video) == holds


def test_a_share_takes_each_audience(member, owner, friend, outsider, signed_in):
    member.post(f"/people/{friend.pk}/follow/")
    signed_in(friend).post(f"/people/{owner.pk}/follow/")
    audiences = {"EVERYONE": [200, 200], "FRIENDS": [200, 404], "PRIVATE": [404, 404]}
    for audience, statuses in audiences.items():
        member.post(f"{member.page}share/", audience=audience)
        answers = [signed_in(each).get(member.page) for each in (friend, outsider)]
        assert [answer.status_code for answer in answers] == statuses
