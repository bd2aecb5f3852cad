import pytest
from django.contrib.auth.models import Permission, User
from django.db import connection
from django.test.utils import CaptureQueriesContext

from downloads.models import DownloadTask, Status
from social.models import Audience, Follow, Like, Share
from social.queries import has_liked, is_following, like_count, person_counts
from social.services import follow, like, share
from tests.social.helpers import people

pytestmark = pytest.mark.slow

MODELS = {"follow": Follow, "like": Like, "share": Share}


@pytest.fixture
def join_in(friend, clip):
    def act(person):
        follow(person, friend)
        like(person, clip)
        task = DownloadTask.objects.create(
            user=person, video=clip, status=Status.SUCCESS, file="a.csv"
        )
        share(task, Audience.FRIENDS)

    return act


@pytest.fixture
def admin(signed_in, staff, owner, join_in):
    join_in(owner)
    return signed_in(staff)


@pytest.mark.parametrize("name", MODELS)
def test_a_list_shows_the_waiting_jobs_in_a_fixed_number_of_queries(admin, join_in, name):
    def load():
        with CaptureQueriesContext(connection) as queries:
            return admin.get(f"/admin/social/{name}/", {"q": "o"}).text, len(queries)

    page, few = load()
    assert "Cache jobs waiting: 2" in page
    for person in people(5):
        join_in(person)
    page, many = load()
    assert ("person4" in page, many) == (True, few)


@pytest.mark.parametrize("name", MODELS)
def test_rows_can_be_seen_but_not_added_or_edited(admin, name):
    row = f"/admin/social/{name}/{MODELS[name].objects.get().pk}/change/"
    assert admin.get(row).status_code == 200
    assert admin.post(row).status_code == 403
    assert admin.post(f"/admin/social/{name}/add/").status_code == 403


def test_deletes_keep_counts_and_cache_right(admin, owner, friend, clip):
    def state():
        relations = is_following(owner, friend), has_liked(owner, clip)
        return *relations, person_counts(friend).followers, like_count(clip)

    assert state() == (True, True, 1, 1)
    admin.post(f"/admin/social/follow/{Follow.objects.get().pk}/delete/", {"post": "yes"})
    chosen = {"action": "delete_selected", "_selected_action": Like.objects.get().pk, "post": "yes"}
    admin.post("/admin/social/like/?q=owner", chosen)
    assert state() == (False, False, 0, 0)


def test_deleting_a_person_needs_no_social_permission(
    signed_in, join_in, owner, friend, outsider, clip
):
    join_in(owner)
    assert (person_counts(friend).followers, like_count(clip)) == (1, 1)
    User.objects.filter(pk=outsider.pk).update(is_staff=True)
    outsider.user_permissions.add(Permission.objects.get(codename="delete_user"))
    signed_in(outsider).post(f"/admin/auth/user/{owner.pk}/delete/", {"post": "yes"})
    assert (person_counts(friend).followers, like_count(clip), Share.objects.count()) == (0, 0, 0)
