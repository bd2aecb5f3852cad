import pytest

from social import services
from social.models import Share
from tests.helpers import add_video, submit
from tests.social.pages.steps import ESCAPED_TITLE, TITLE, befriend

pytestmark = pytest.mark.slow


def choose(client, task, audience):
    return client.post(f"/tasks/{task.pk}/share/", {"audience": audience}, follow=True)


def access(client, task):
    """Whether each place shows or gives the export. They must all agree."""
    lists = ["/library/", "/library/shared/", f"/people/{task.user_id}/", "/videos/testVideo01/"]
    own_pages = [f"/tasks/{task.pk}/", f"/tasks/{task.pk}/file/"]
    return {
        *(ESCAPED_TITLE in client.get(path).text for path in lists),
        *(client.head(path).status_code == 200 for path in own_pages),
    }


@pytest.mark.parametrize(("audience", "for_followers"), [("FRIENDS", False), ("EVERYONE", True)])
def test_a_share_reaches_its_audience_until_it_is_taken_back(
    export, owner, friend, outsider, signed_in, audience, for_followers
):
    befriend(owner, friend)
    services.follow(outsider, owner)

    page = choose(signed_in(owner), export, audience)
    assert page.context["share_form"]["audience"].value() == audience
    assert access(signed_in(friend), export) == {True}
    assert access(signed_in(outsider), export) == {for_followers}

    choose(signed_in(owner), export, "PRIVATE")
    assert access(signed_in(friend), export) == access(signed_in(outsider), export) == {False}


def test_an_unfollow_ends_a_friends_access(export, owner, friend, signed_in):
    befriend(owner, friend)
    services.share(export, "FRIENDS")
    assert access(signed_in(friend), export) == {True}
    signed_in(owner).post(f"/people/{friend.pk}/unfollow/")
    assert access(signed_in(friend), export) == {False}


def test_a_viewer_sees_whose_it_is_and_no_controls(export, owner, outsider, signed_in):
    services.share(export, "EVERYONE")
    page = signed_in(outsider).get(export.get_absolute_url()).text
    assert f'<a href="/people/{owner.pk}/"><bdi>owner</bdi></a> shared this' in page
    assert not any(action in page for action in ("/share/", "/cancel/", "/retry/"))
    assert TITLE not in page


@pytest.mark.parametrize("role", ["friend", "staff"])
def test_only_the_owner_chooses_the_audience(export, signed_in, request, role):
    services.share(export, "EVERYONE")
    client = signed_in(request.getfixturevalue(role))
    assert choose(client, export, "PRIVATE").status_code == 404
    assert Share.objects.get().audience == "EVERYONE"


def test_an_unknown_audience_changes_nothing(export, owner, signed_in):
    services.share(export, "FRIENDS")
    assert "Choose who can open" in choose(signed_in(owner), export, "the world").text
    assert Share.objects.get().audience == "FRIENDS"


def test_an_unfinished_task_cannot_be_shared(api, owner, signed_in):
    task = submit(owner, add_video(api))
    assert "Only a finished export" in choose(signed_in(owner), task, "EVERYONE").text
    assert not Share.objects.exists()


def test_the_video_page_exports_through_the_link_box(export, friend, signed_in):
    client, link = signed_in(friend), export.video.url
    assert f'name="links" value="{link}"' in client.get("/videos/testVideo01/").text
    task = client.post("/", {"links": link}, follow=True).context["download"]
    assert (task.user, task.video) == (friend, export.video)
