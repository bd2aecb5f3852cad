"""Totals leave out inactive people, as the lists beneath them do."""

import random
from importlib import import_module

import pytest
from django.apps import apps
from django.contrib.auth.models import User
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext

from social.lists import people as lists
from social.lists.videos import most_liked
from social.models import Follow, Like, PersonCounts
from social.queries import like_count, person_counts
from social.recount import recount
from social.services import follow, like, unfollow, unlike
from tests.helpers import reloaded
from tests.social.helpers import at_once, cache_jobs, people, run_cache_jobs

NO_DRIFT = {"videos": 0, "people": 0}


def set_active(person, is_active):
    person = reloaded(person)
    person.is_active = is_active
    person.save()


@pytest.fixture
def totals(owner, friend, outsider, clip):
    """Two people are the owner's friends and like the video. Their totals are in the cache."""
    for person in (friend, outsider):
        follow(person, owner)
        follow(owner, person)
        like(person, clip)

    def read():
        return *person_counts(owner)[:2], like_count(clip)

    assert read() == (2, 2, 2)
    return read


def test_totals_drop_and_return_once_however_often_the_person_is_saved(totals, friend):
    for is_active, expected in [(False, 1), (False, 1), (True, 2), (True, 2)]:
        set_active(friend, is_active)
        assert totals() == (expected,) * 3
        assert recount(dry_run=True) == NO_DRIFT


def test_a_video_that_only_inactive_people_like_is_not_among_the_most_liked(owner, friend, clip):
    like(friend, clip)
    set_active(friend, False)
    assert most_liked(owner, "").items == []


def test_a_save_of_other_fields_changes_no_total(totals, friend):
    friend.is_active = False
    friend.save(update_fields=["last_login"])
    assert (totals(), reloaded(friend).is_active) == ((2, 2, 2), True)


def test_a_rollback_takes_the_totals_and_the_cache_jobs_back(totals, friend):
    run_cache_jobs()
    with transaction.atomic():
        set_active(friend, False)
        assert cache_jobs()
        transaction.set_rollback(True)
    assert (totals(), cache_jobs().count()) == ((2, 2, 2), 0)


def test_deleting_an_inactive_person_subtracts_nothing_more(totals, friend):
    set_active(friend, False)
    friend.delete()
    assert totals() == (1, 1, 1)


def test_rivals_count_a_person_once(totals, owner, friend):
    deactivate = lambda: set_active(friend, False)  # noqa: E731
    at_once(deactivate, deactivate, lambda: unfollow(owner, friend))
    assert totals() == (1, 1, 1)


def test_recount_follows_a_change_made_in_sql(totals, friend):
    User.objects.filter(pk=friend.pk).update(is_active=False)
    assert recount() == {"videos": 1, "people": 1}
    assert totals() == (1, 1, 1)


def test_the_upgrade_takes_out_those_who_were_inactive_already(totals, friend, outsider):
    migration = import_module("social.migrations.0002_count_active_people")
    for person, expected in [(friend, 1), (outsider, 0)]:
        User.objects.filter(pk=person.pk).update(is_active=False)
        migration.count_active_people(apps, None)
        assert totals() == (expected,) * 3


def test_a_popular_person_leaves_and_returns_in_bulk(owner):
    fans = people(2000)
    Follow.objects.bulk_create(Follow(follower=fan, target=owner) for fan in fans)
    PersonCounts.objects.bulk_create(PersonCounts(user=fan, following=1) for fan in fans[::2])
    for is_active in (False, True):
        with CaptureQueriesContext(connection) as queries:
            set_active(owner, is_active)
        assert len(queries) < 40
        assert PersonCounts.objects.filter(following=1).count() == 2000 * is_active


def test_after_any_history_the_totals_agree_with_the_lists(clip):
    chance, cast = random.Random(1), people(4)
    for _ in range(150):
        one, other = chance.sample(cast, 2)
        write, subject = chance.choice(
            [(follow, other)] * 2
            + [(unfollow, other), (like, clip), (unlike, clip)]
            + [(set_active, True), (set_active, False)]
        )
        write(one, subject)
        listed = lists.followers(other).count(), lists.following(other).count()
        assert person_counts(other) == (*listed, other.likes.count())
        assert like_count(clip) == Like.objects.filter(user__is_active=True).count()
