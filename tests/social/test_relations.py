import random

import pytest
from django.contrib.auth.models import User
from django.db import IntegrityError, connection
from django.test.utils import CaptureQueriesContext

from downloads.models import Video
from downloads.refusals import Refused
from social.models import Follow, Like, PersonCounts, VideoCounts
from social.queries import are_friends, has_liked, is_following, like_count, person_counts
from social.recount import recount
from social.services import follow, like, unfollow, unlike
from tests.helpers import reloaded
from tests.social.helpers import cache_jobs, people


def test_a_follow_and_its_end_are_safe_to_repeat(owner, friend):
    for _ in range(2):
        follow(owner, friend)
        assert (is_following(owner, friend), is_following(friend, owner)) == (True, False)
        assert (person_counts(owner), person_counts(friend)) == ((0, 1, 0), (1, 0, 0))
    for _ in range(2):
        unfollow(owner, friend)
        assert not is_following(owner, friend)
        assert person_counts(owner) == person_counts(friend) == (0, 0, 0)
    assert cache_jobs().count() == 2


def test_a_like_and_its_end_are_safe_to_repeat(owner, friend, clip):
    like(friend, clip)
    for _ in range(2):
        like(owner, clip)
        assert (has_liked(owner, clip), like_count(clip), person_counts(owner).likes) == (1, 2, 1)
    for _ in range(2):
        unlike(owner, clip)
        assert (has_liked(owner, clip), like_count(clip), person_counts(owner).likes) == (0, 1, 0)


@pytest.mark.parametrize("leaver", [0, 1])
def test_friendship_lasts_from_the_second_follow_until_either_ends(owner, friend, leaver):
    follow(owner, friend)
    assert (are_friends(owner, friend), are_friends(friend, owner)) == (False, False)
    follow(friend, owner)
    assert (are_friends(owner, friend), are_friends(friend, owner)) == (True, True)
    unfollow(*[(owner, friend), (friend, owner)][leaver])
    assert (are_friends(owner, friend), are_friends(friend, owner)) == (False, False)


def test_nobody_follows_themselves(owner):
    with pytest.raises(Refused, match="yourself"):
        follow(owner, reloaded(owner))
    with pytest.raises(IntegrityError):
        Follow.objects.create(follower=owner, target=owner)


def test_a_write_that_comes_after_a_delete_changes_nothing(owner, friend, clip):
    reloaded(friend).delete()
    reloaded(clip).delete()
    follow(owner, friend)
    follow(friend, owner)
    like(owner, clip)
    assert (Follow.objects.count(), Like.objects.count()) == (0, 0)
    assert person_counts(owner) == (0, 0, 0)


def test_a_drifted_count_stops_at_zero(owner, clip):
    like(owner, clip)
    VideoCounts.objects.update(likes=0)
    unlike(owner, clip)
    assert like_count(clip) == 0


@pytest.mark.parametrize(
    "delete",
    [
        lambda person, clip: Like.objects.get(user=person).delete(),
        lambda person, clip: person.likes.all().delete(),
        lambda person, clip: Like.objects.filter(user__username=person.username).delete(),
        lambda person, clip: Like.objects.filter(video__likes__isnull=False, user=person).delete(),
        lambda person, clip: reloaded(person).delete(),
    ],
)
def test_any_delete_of_a_like_keeps_counts_and_cache_right(owner, friend, clip, delete):
    def state():
        return has_liked(owner, clip), person_counts(owner).likes, like_count(clip)

    like(owner, clip)
    like(friend, clip)
    assert state() == (True, 1, 2)
    delete(owner, clip)
    assert state() == (False, 0, 1)


def test_deleting_a_video_takes_its_likes(owner, clip):
    like(owner, clip)
    assert (has_liked(owner, clip), person_counts(owner).likes, like_count(clip)) == (True, 1, 1)
    Video.objects.all().delete()
    assert (has_liked(owner, clip), person_counts(owner).likes, like_count(clip)) == (False, 0, 0)


def test_deleting_two_friends_together_leaves_the_third_right(owner, friend, outsider):
    for one in (owner, friend, outsider):
        for other in {owner, friend, outsider} - {one}:
            follow(one, other)
    assert (person_counts(outsider), is_following(outsider, owner)) == ((2, 2, 0), True)
    User.objects.exclude(pk=outsider.pk).delete()
    assert (person_counts(outsider), is_following(outsider, owner)) == ((0, 0, 0), False)
    assert PersonCounts.objects.count() == 1


def test_a_popular_person_is_deleted_in_bulk(owner):
    fans = people(2000)
    Follow.objects.bulk_create(Follow(follower=fan, target=owner) for fan in fans)
    PersonCounts.objects.bulk_create(PersonCounts(user=fan, following=1) for fan in fans)
    assert {person_counts(fan).following for fan in fans[::100]} == {1}
    with CaptureQueriesContext(connection) as queries:
        owner.delete()
    assert len(queries) < 70
    assert cache_jobs().count() == 1
    assert {person_counts(fan).following for fan in fans[::100]} == {0}
    assert recount(dry_run=True) == {"videos": 0, "people": 0}


def test_random_writes_agree_with_a_plain_set(site):
    chance, cast, follows = random.Random(1), people(4), set()
    for _ in range(120):
        pair = tuple(chance.sample(cast, 2))
        write, note = chance.choice([(follow, follows.add), (unfollow, follows.discard)])
        write(*pair)
        note(pair)
        one, other = chance.sample(cast, 2)
        assert is_following(one, other) == ((one, other) in follows)
        assert person_counts(one).followers == sum(target == one for _, target in follows)
        assert person_counts(one).following == sum(follower == one for follower, _ in follows)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("tab", "index"),
    [
        ("following", "follow_by_follower"),
        ("friends", "follow_by_follower"),
        ("followers", "follow_by_target"),
        ("likes", "like_by_user"),
    ],
)
def test_a_page_of_a_list_is_read_from_an_index_in_order(site, client, owner, tab, index):
    cast = people(300)
    Video.objects.bulk_create(Video(youtube_id=f"video{number:06}") for number in range(300))
    Follow.objects.bulk_create(Follow(follower=owner, target=each) for each in cast)
    Follow.objects.bulk_create(Follow(follower=each, target=owner) for each in cast)
    Like.objects.bulk_create(Like(user=owner, video=video) for video in Video.objects.all())
    client.force_login(owner, backend="django.contrib.auth.backends.ModelBackend")
    with CaptureQueriesContext(connection) as queries:
        client.get(f"/people/{owner.pk}/{tab}/")
    [sql] = [query["sql"] for query in queries if query["sql"].endswith("DESC LIMIT 26")]
    with connection.cursor() as cursor:
        cursor.execute(f"{connection.ops.explain_prefix} {sql}")
        plan = str(cursor.fetchall())
    assert index in plan
    assert not any(sorting in plan for sorting in ("TEMP B-TREE", "filesort", "Sort:")), plan
