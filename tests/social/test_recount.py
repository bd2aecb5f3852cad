import io

import pytest
from django.core.management import call_command
from django_q.models import Schedule

from project.jobs.schedules import create_schedules
from social import recount as recounting
from social.models import Follow, PersonCounts, VideoCounts
from social.queries import like_count, person_counts
from social.recount import recount, recount_videos
from social.services import like
from tests.social.helpers import cache_jobs, people, run_cache_jobs


@pytest.fixture
def drift(owner, friend, outsider, clip):
    """A count that is too high, one without relations, and one without a row."""
    like(owner, clip)
    run_cache_jobs()
    VideoCounts.objects.update(likes=9)
    PersonCounts.objects.create(user=outsider, followers=4, following=2)
    Follow.objects.create(follower=owner, target=friend)

    def counts():
        return like_count(clip), *map(person_counts, [owner, friend, outsider])

    assert counts() == (9, (0, 0, 1), (0, 0, 0), (4, 2, 0))
    return counts


def run_command(*arguments):
    call_command("recount", *arguments, stdout=(output := io.StringIO()))
    return " ".join(output.getvalue().split())


def test_it_repairs_counts_and_their_cached_copies(drift):
    assert run_command() == "Repaired: videos: 1 people: 3"
    assert drift() == (1, (0, 1, 1), (1, 0, 0), (0, 0, 0))
    run_cache_jobs()
    assert recount() == {"videos": 0, "people": 0}
    assert not cache_jobs()


def test_a_dry_run_changes_nothing(drift):
    assert run_command("--dry-run") == "Dry run. Would have repaired: videos: 1 people: 3"
    assert (VideoCounts.objects.get().likes, cache_jobs().count()) == (9, 0)


def test_a_like_during_the_search_is_not_overwritten(drift, friend, clip, monkeypatch):
    real = recounting.in_chunks

    def like_first(*arguments):
        like(friend, clip)
        return real(*arguments)

    monkeypatch.setattr(recounting, "in_chunks", like_first)
    assert recount_videos() == {"videos": 1}
    assert like_count(clip) == 2


def test_it_repairs_more_than_one_step_holds(owner):
    Follow.objects.bulk_create(Follow(follower=fan, target=owner) for fan in people(450))
    assert recount()["people"] == 451
    assert PersonCounts.objects.filter(following=1).count() == person_counts(owner).followers == 450


def test_it_is_scheduled(site):
    create_schedules()
    schedules = Schedule.objects.filter(func__startswith="social.").values_list("name", "minutes")
    assert dict(schedules) == {"recount_videos": 5, "recount_people": 60}
