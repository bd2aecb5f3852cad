import lxml.html
import pytest
from django.contrib.auth.models import User

from social import services
from social.forms import MOST_PEOPLE
from social.models import Share
from tests.downloads.api.conftest import Script
from tests.social.pages.steps import befriend, without_tokens
from tests.social.pages.test_sharing import access

pytestmark = pytest.mark.slow


@pytest.fixture
def choose(export, owner, signed_in):
    def choose(people, audience="CHOSEN"):
        fields = {"audience": audience, "people": people}
        return signed_in(owner).post(f"/tasks/{export.pk}/share/", fields, follow=True)

    return choose


def chosen():
    return sorted(each.username for each in Share.objects.get().people.all())


def form_on(response):
    fields = lxml.html.fromstring(response.text).get_element_by_id("share-form").fields
    return fields["audience"], fields["people"].removeprefix("\n")


def api_statuses(script, task):
    endings = ("", "/file", "/comments", "/videos")
    return {script.send("get", f"/downloads/{task.key}{each}").status_code for each in endings}


def deactivate(user):
    user.is_active = False
    user.save()


def test_someone_taken_off_the_list_loses_access_everywhere(
    export, owner, friend, outsider, signed_in, choose
):
    befriend(owner, friend)
    services.follow(outsider, owner)
    client, script = signed_in(friend), Script(friend)

    assert form_on(choose("outsider friend")) == ("CHOSEN", "friend, outsider")
    assert (access(client, export), api_statuses(script, export)) == ({True}, {200})

    choose("outsider")
    assert (access(client, export), api_statuses(script, export)) == ({False}, {404})
    assert access(signed_in(outsider), export) == {True}


def test_a_deactivated_person_loses_access_and_holds_up_no_change(
    export, friend, outsider, signed_in, choose
):
    choose("friend, outsider")
    client, script = signed_in(friend), Script(friend)
    deactivate(friend)
    assert client.get(f"/tasks/{export.pk}/file/").url.startswith("/accounts/login/")
    assert api_statuses(script, export) == {401}
    choose("friend")
    assert chosen() == ["friend"]


def test_a_deleted_account_leaves_the_list(friend, outsider, choose):
    choose("friend, outsider")
    friend.delete()
    assert chosen() == ["outsider"]


def test_a_friend_who_is_not_chosen_sees_no_sign_of_the_share(
    export, owner, friend, outsider, signed_in, choose
):
    befriend(owner, friend)
    client = signed_in(friend)
    paths = ["/library/", "/library/shared/", f"/people/{owner.pk}/", "/videos/testVideo01/"]
    paths += [f"/people/{outsider.pk}/", export.get_absolute_url()]
    before = [without_tokens(client.get(path)) for path in paths]
    choose("outsider")
    assert chosen() == ["outsider"]
    assert [without_tokens(client.get(path)) for path in paths] == before


def test_only_the_owner_sees_the_list(export, friend, outsider, staff, signed_in, choose):
    choose("friend, outsider")
    in_admin = f"/admin/social/share/{Share.objects.get().pk}"
    pages = {
        friend: [export.get_absolute_url(), "/library/shared/"],
        staff: [export.get_absolute_url(), f"{in_admin}/change/", f"{in_admin}/delete/"],
    }
    for user, paths in pages.items():
        for path in paths:
            page = signed_in(user).get(path)
            assert (page.status_code, "outsider" in page.text) == (200, False), path


@pytest.mark.parametrize(
    ("typed", "error"),
    [
        ("friend, nobody,\n<b>", "is called: nobody, &lt;b&gt;"),
        ("friend outsider", "is called: outsider"),
        ("frien.", "is called: frien."),
        ("x" * 5000, "is called: xxx"),
        (" ".join(f"p{n}" for n in range(MOST_PEOPLE + 1)), "up to 100 people"),
        ("", "at least one other person"),
        ("owner,", "at least one other person"),
    ],
    ids=["unknown", "deactivated", "pattern", "long", "too many", "none", "oneself"],
)
def test_a_refused_list_changes_nothing_and_stays_as_typed(
    export, friend, outsider, choose, typed, error
):
    services.share(export, "FRIENDS")
    deactivate(outsider)
    page = choose(typed)
    assert error in page.text
    assert form_on(page) == ("CHOSEN", typed)
    assert Share.objects.get().audience == "FRIENDS"


def test_names_are_read_as_a_person_would_read_them(friend, choose):
    joined = "علی\u200cرضا"
    for name in ("Émile", "小雨", joined):
        User.objects.create(username=name)
    choose("ＦＲＩＥＮＤ，e\u0301mile、小雨; علیرضا Friend owner")
    assert chosen() == ["friend", "Émile", joined, "小雨"]


def test_names_that_differ_only_in_case_are_never_mixed_up(choose):
    User.objects.bulk_create([User(username="Ada"), User(username="ada")], ignore_conflicts=True)
    if not User.objects.filter(username__regex="^ada$").exists():
        pytest.skip("This database cannot hold both.")
    assert "is called: ADA" in choose("ADA").text
    choose("ada")
    assert chosen() == ["ada"]


def test_another_audience_drops_the_list(export, outsider, signed_in, choose):
    choose("outsider")
    assert form_on(choose("outsider", "FRIENDS")) == ("FRIENDS", "")
    assert access(signed_in(outsider), export) == {False}


def test_the_address_of_a_refused_form_leads_back_to_the_download(export, owner, signed_in):
    page = signed_in(owner).get(f"/tasks/{export.pk}/share/", {"audience": "EVERYONE"})
    assert (page.url, Share.objects.count()) == (export.get_absolute_url(), 0)
