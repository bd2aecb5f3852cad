import pytest
from django.test import Client

from social import queries, services
from social.models import Follow, Like
from tests.social.pages.steps import HTMX

VIDEO = "/videos/testVideo01/"


def test_liking_and_unliking_are_safe_to_repeat(owner, signed_in):
    client = signed_in(owner)
    for action, likes in [("unlike", 0), ("like", 1), ("like", 1), ("unlike", 0), ("unlike", 0)]:
        page = client.post(f"{VIDEO}{action}/", follow=True)
        assert (page.context["video"].likes, page.context["video"].liked) == (likes, bool(likes))
    assert "this site's own, not YouTube's" in page.text


def test_following_and_unfollowing_are_safe_to_repeat(owner, friend, signed_in):
    client = signed_in(owner)
    for action, count in [("follow", 1), ("follow", 1), ("unfollow", 0), ("unfollow", 0)]:
        page = client.post(f"/people/{friend.pk}/{action}/", follow=True)
        assert page.context["counts"].followers == count
        assert queries.is_following(owner, friend) == bool(count)


def test_the_second_follow_answers_with_a_friends_button(owner, friend, signed_in):
    services.follow(friend, owner)
    data = {"next": "/people/?q=f"}
    button = signed_in(owner).post(f"/people/{friend.pk}/follow/", data, headers=HTMX).text
    assert "<html" not in button
    assert ">Friend<" in button
    assert f'action="/people/{friend.pk}/unfollow/"' in button
    assert 'name="next" value="/people/?q=f"' in button


def test_i_cannot_follow_myself(owner, signed_in):
    page = signed_in(owner).post(f"/people/{owner.pk}/follow/", follow=True)
    assert "You cannot follow yourself." in page.text
    assert not Follow.objects.exists()


def test_a_post_goes_back_only_to_this_site(owner, friend, signed_in):
    client, profile = signed_in(owner), f"/people/{friend.pk}/"
    elsewhere = ["https://example.org/", "//example.org", "/\\example.org", "/\t/example.org"]
    for action, fallback in [(f"{VIDEO}like/", VIDEO), (f"{profile}follow/", profile)]:
        assert client.post(action, {"next": "/library/?before=3.1"}).url == "/library/?before=3.1"
        for target in [*elsewhere, "javascript:alert(1)", "logout", ""]:
            assert client.post(action, {"next": target}).url == fallback


def test_only_a_post_with_its_token_changes_anything(owner, friend):
    client = Client(enforce_csrf_checks=True)
    client.force_login(owner, backend="django.contrib.auth.backends.ModelBackend")
    for action in (f"{VIDEO}like/", f"/people/{friend.pk}/follow/"):
        assert (client.get(action).status_code, client.post(action).status_code) == (405, 403)
    assert not Like.objects.exists()
    assert not Follow.objects.exists()


@pytest.mark.parametrize("path", ["/videos/short/like/", f"/people/{10**30}/follow/"])
def test_what_cannot_exist_is_not_found(owner, signed_in, path):
    assert signed_in(owner).post(path).status_code == 404
