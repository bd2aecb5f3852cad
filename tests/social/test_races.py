from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
from django.contrib.auth.models import User
from django.db import connection, transaction

from social.models import Control, Follow, Like
from social.queries import are_friends, has_liked, like_count, person_counts
from social.recount import recount
from social.services import follow, like, unfollow, unlike
from tests.helpers import reloaded, wait_until
from tests.social.helpers import at_once, elsewhere, people

pytestmark = pytest.mark.slow

NO_DRIFT = {"videos": 0, "people": 0}


def test_fifty_likes_and_unlikes_at_once_give_exact_counts(clip):
    def write_then_read(write, person):
        write(person, clip)
        return has_liked(person, clip)

    cast = people(50)
    assert all(at_once(*(partial(write_then_read, like, person) for person in cast)))
    assert like_count(clip) == 50
    writes = [unlike] * 30 + [like] * 20
    seen = at_once(*map(partial, [write_then_read] * 50, writes, cast))
    assert (seen, like_count(clip)) == ([False] * 30 + [True] * 20, 20)
    assert recount(dry_run=True) == NO_DRIFT


def test_one_person_pressing_fifty_times_counts_at_most_once(owner, clip):
    at_once(*[partial(like, owner, clip), partial(unlike, owner, clip)] * 25)
    assert like_count(clip) == person_counts(owner).likes == Like.objects.count()
    assert has_liked(owner, clip) == Like.objects.exists()


def test_two_people_follow_each_other_at_once(owner, friend):
    for write, count in [(follow, 1), (unfollow, 0)] * 10:
        at_once(partial(write, owner, friend), partial(write, friend, owner))
        assert are_friends(owner, friend) == bool(count)
        assert person_counts(owner) == person_counts(friend) == (count, count, 0)


def test_a_person_is_deleted_while_others_follow_them(owner):
    follows = [partial(follow, fan, owner) for fan in people(20)]
    at_once(*follows[:10], reloaded(owner).delete, *follows[10:])
    assert not Follow.objects.exists()
    assert recount(dry_run=True) == NO_DRIFT


@pytest.mark.skipif(connection.vendor != "mysql", reason="SQLite has one writer at a time")
def test_a_write_that_loses_a_deadlock_starts_again(owner, friend, monkeypatch):
    tries, real_create = [], Follow.objects.create

    def create(**ends):
        tries.append(ends)
        return real_create(**ends)

    monkeypatch.setattr(Follow._default_manager, "create", create)
    with ThreadPoolExecutor(1) as pool, transaction.atomic():
        people(200)  # MySQL rolls back the side that has written less.
        User.objects.filter(pk=friend.pk).update(first_name="Held")
        rival = pool.submit(elsewhere, partial(follow, owner, friend))
        wait_until(lambda: tries)
        with Control.locked():
            assert not rival.done()
    rival.result()
    assert (len(tries), person_counts(friend).followers) == (2, 1)
