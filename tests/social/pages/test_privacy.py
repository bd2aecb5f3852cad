"""A private export shows nowhere, and neither does the fact that it exists."""

import pytest
from django.urls import reverse

from downloads import queue
from downloads.keys import Key
from downloads.models import Video
from social import services, urls
from tests.helpers import add_video, exported, submit
from tests.social.pages.steps import ESCAPED_TITLE, HTMX, TITLE, befriend, without_tokens

VIDEO = "/videos/testVideo01/"
LIBRARY = ["/library/", "/library/shared/", "/library/most-liked/", "/people/"]
TABS = ["", "likes/", "followers/", "following/", "friends/"]


def everything_seen_by(client, *people):
    profiles = [f"/people/{person.pk}/{tab}" for person in people for tab in TABS]
    paths = [*LIBRARY, *profiles, VIDEO, f"{VIDEO}liked-by/"]
    return {path: without_tokens(client.get(path)) for path in paths}


@pytest.mark.slow
@pytest.mark.parametrize("role", ["friend", "staff"])
@pytest.mark.parametrize("liked", [False, True])
def test_a_private_export_changes_no_page(api, owner, signed_in, request, role, liked):
    viewer = request.getfixturevalue(role)
    client = signed_in(viewer)
    befriend(owner, viewer)
    if liked:
        client.post(f"{VIDEO}like/", follow=True)
        signed_in(owner).post(f"{VIDEO}like/")
    before = everything_seen_by(client, owner, viewer)

    exported(owner, add_video(api, title=TITLE))

    assert everything_seen_by(client, owner, viewer) == before
    assert {status for status, text in before.values()} == {200}
    assert ESCAPED_TITLE in signed_in(owner).get(VIDEO).text


@pytest.mark.parametrize("action", ["like", "unlike"])
def test_liking_answers_as_for_a_video_never_fetched(export, friend, signed_in, action):
    client = signed_in(friend)
    known = without_tokens(client.post(f"{VIDEO}{action}/", headers=HTMX))
    status, text = without_tokens(client.post(f"/videos/neverSeen01/{action}/", headers=HTMX))
    assert known == (status, text.replace("neverSeen01", "testVideo01"))


def test_a_later_private_fetch_does_not_move_the_date(
    api, export, friend, owner, signed_in, travel
):
    before = without_tokens(signed_in(owner).get(VIDEO))
    travel(days=1)
    exported(friend, add_video(api, title=TITLE), refresh=True)
    assert without_tokens(signed_in(owner).get(VIDEO)) == before


def test_a_task_that_never_ran_earns_no_title(api, owner, friend, signed_in):
    video = add_video(api, title=TITLE)
    queue.cancel(submit(friend, video, replies=False))
    exported(owner, video)
    assert ESCAPED_TITLE not in signed_in(friend).get(VIDEO).text


def test_the_order_of_ties_does_not_tell_which_video_came_first(export, friend, signed_in):
    client = signed_in(friend)
    for youtube_id in ["zzzzzzzzzzz", "testVideo01", "AAAAAAAAAAA"]:
        client.post(f"/videos/{youtube_id}/like/")
    ranked = [card.youtube_id for card in client.get("/library/most-liked/").context["page"].items]
    assert ranked == ["AAAAAAAAAAA", "testVideo01", "zzzzzzzzzzz"]


def test_looking_stores_nothing(friend, signed_in):
    assert signed_in(friend).get(VIDEO).status_code == 200
    assert not Video.objects.exists()


def test_an_inactive_account_appears_nowhere(export, owner, friend, signed_in):
    befriend(owner, friend)
    services.like(owner, export.video)
    services.share(export, "EVERYONE")
    client = signed_in(friend)

    def pages_that_name_it():
        pages = everything_seen_by(client, friend)
        return [path for path, (status, text) in pages.items() if ">owner<" in text]

    assert len(pages_that_name_it()) == 8
    owner.is_active = False
    owner.save()
    assert pages_that_name_it() == []
    assert {client.get(f"/people/{owner.pk}/{tab}").status_code for tab in TABS} == {404}
    assert client.post(f"/people/{owner.pk}/follow/").status_code == 404
    assert client.get(f"/tasks/{export.pk}/file/").status_code == 404


def test_every_route_needs_sign_in(site, client):
    for route in urls.urlpatterns:
        values = {"pk": 1, "key": Key("task", 1), "youtube_id": "testVideo01"}
        path = reverse(route.name, args=[values[name] for name in route.pattern.regex.groupindex])
        for response in (client.get(path), client.post(path)):
            assert response.url.startswith("/accounts/login/")
