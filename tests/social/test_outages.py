from datetime import timedelta

import pytest
from django.conf import settings
from django.core.cache import cache
from django.urls import reverse
from redis.connection import Connection

from downloads import clock
from downloads.models import Video
from social.cache import invalidation, keys, store
from social.cache.store import breaker
from social.models import Control
from social.queries import has_liked, is_following, like_count
from social.services import follow, like
from tests import servers
from tests.faults.steps import PATIENCE, add_pages, assert_ends_whole, start_worker
from tests.helpers import submit, wait_until
from tests.social.helpers import cache_jobs, run_cache_jobs
from tests.social.outages import frozen, stopped

pytestmark = pytest.mark.skipif(not settings.REDIS_URL, reason="needs Redis")
either_outage = pytest.mark.parametrize("down", [stopped, frozen])


@pytest.fixture
def redis(site, settings):
    with servers.Redis() as server:
        settings.REDIS_URL = server.url
        settings.CACHES = {"default": settings.CACHES["default"] | {"LOCATION": server.url}}
        yield server


def become_another_process():
    """One that has seen nothing of the outage."""
    breaker.__init__()


@either_outage
def test_a_page_works_and_tries_redis_once(redis, down, signed_in, owner, friend, monkeypatch):
    tries, real_connect = [], Connection._connect
    client = signed_in(owner)
    follow(owner, friend)
    monkeypatch.setattr(store, "OPEN_SECONDS", PATIENCE)
    with down(redis):
        cache.client.get_client().connection_pool.disconnect()
        monkeypatch.setattr(Connection, "_connect", lambda c: tries.append(c) or real_connect(c))
        assert client.get(reverse("profile", args=[friend.pk])).status_code == 200
        assert (is_following(owner, friend), len(tries)) == (True, 1)
        assert client.post(reverse("unfollow", args=[friend.pk])).status_code == 302
        assert (is_following(owner, friend), len(tries)) == (False, 2)


def test_a_writer_distrusts_old_keys_even_with_no_worker(redis, owner, clip):
    assert not has_liked(owner, clip)
    with stopped(redis):
        like(owner, clip)
    wait_until(lambda: not breaker.is_open)
    assert has_liked(owner, clip)


def test_the_first_job_through_repairs_the_whole_backlog(redis, owner, friend, clip):
    assert (has_liked(owner, clip), is_following(owner, friend)) == (False, False)
    with stopped(redis):
        follow(owner, friend)
        like(owner, clip)
    become_another_process()
    assert not has_liked(owner, clip)
    invalidation.delete_again([keys.follow(owner.pk, friend.pk)])
    assert has_liked(owner, clip)

    token = cache.get(keys.EVERYTHING)
    invalidation.delete_again([keys.follow(owner.pk, friend.pk)])
    assert cache.get(keys.EVERYTHING) == token


def test_failed_deletes_share_one_retry_that_lasts_until_it_works(redis, owner, clip, monkeypatch):
    """The clock stands still, so each retry also runs early, as on a host whose clock is fast."""
    moments = [clock.now()]
    monkeypatch.setattr(clock, "now", lambda: moments[-1])
    assert like_count(clip) == 0
    with stopped(redis):
        like(owner, clip)
        for number in range(30):
            like(owner, Video.objects.create(youtube_id=f"video{number}"))
        for _ in range(3):
            moments.append(moments[-1] + timedelta(milliseconds=1))
            run_cache_jobs()
            assert cache_jobs().count() == 1
    become_another_process()
    assert like_count(clip) == 0
    run_cache_jobs()
    assert (like_count(clip), cache_jobs().count()) == (1, 0)
    assert Control.objects.get().cache_retry_at is None


@either_outage
def test_a_worker_goes_on_exporting_and_repairs_the_cache_afterwards(
    redis, processes, down, api, owner
):
    videos = [Video.objects.create(youtube_id=f"video{number}") for number in range(10)]
    assert not any(has_liked(owner, video) for video in videos)
    start_worker(processes)
    with down(redis):
        for video in videos:
            like(owner, video)
        wanted = add_pages(api, 1)
        assert_ends_whole(submit(owner, wanted), wanted)
        wait_until(lambda: cache_jobs().count() == 1, PATIENCE)
    become_another_process()
    wait_until(lambda: not cache_jobs(), PATIENCE)
    assert all(has_liked(owner, video) for video in videos)
