from datetime import timedelta

import pytest
from django.conf import settings
from django.core.cache import cache
from django.db import transaction
from django.utils import timezone

from social.cache import invalidation, keys, store
from social.models import Like, VideoCounts
from social.queries import has_liked, is_following, like_count, person_counts
from social.services import follow, like
from tests.social import schemes
from tests.social.helpers import cache_jobs, elsewhere, run_cache_jobs


def stall(monkeypatch, step, meanwhile):
    """Have `meanwhile` happen just before the next call of one of the store's steps."""
    real = getattr(store, step)

    def late(*args):
        monkeypatch.setattr(store, step, real)
        meanwhile()
        return real(*args)

    monkeypatch.setattr(store, step, late)


def test_warm_reads_touch_no_table_but_the_cache(owner, friend, clip, django_assert_num_queries):
    def read():
        relations = is_following(owner, friend), is_following(friend, owner), has_liked(owner, clip)
        return *relations, like_count(clip), person_counts(owner)

    follow(owner, friend)
    read()
    with django_assert_num_queries(0 if settings.REDIS_URL else 5) as queries:
        assert read() == (True, False, False, 0, (0, 1, 0))
    assert not any("social_" in query["sql"] for query in queries)


@pytest.mark.parametrize(
    ("scheme", "past_second_delete", "stale"),
    [
        (schemes.ours, True, False),
        (schemes.ours, False, False),
        (schemes.double_delete, True, True),
        (schemes.double_delete, False, False),
        (schemes.single_delete, False, True),
    ],
)
def test_only_the_token_stops_a_reader_stalled_past_both_deletes(
    owner, clip, monkeypatch, scheme, past_second_delete, stale
):
    def write():
        like(owner, clip)
        if past_second_delete:
            run_cache_jobs()

    scheme(monkeypatch.setattr)
    stall(monkeypatch, "put", write)
    assert not has_liked(owner, clip)
    run_cache_jobs()
    assert has_liked(owner, clip) != stale


@pytest.mark.parametrize("step", ["get_many", "take_token", "put"])
def test_a_stalled_reader_cannot_spoil_a_later_readers_value(owner, clip, monkeypatch, step):
    def write_and_read():
        like(owner, clip)
        run_cache_jobs()
        assert like_count(clip) == 1

    stall(monkeypatch, step, write_and_read)
    like_count(clip)
    assert like_count(clip) == 1


@pytest.mark.parametrize("evicted", [keys.EVERYTHING, "social:video:{pk}"])
def test_an_evicted_token_is_a_miss(clip, evicted):
    assert like_count(clip) == 0
    VideoCounts.objects.create(video=clip, likes=7)
    assert like_count(clip) == 0
    cache.delete(evicted.format(pk=clip.pk))
    assert like_count(clip) == 7


def test_a_rolled_back_write_leaves_no_job_and_nothing_in_the_cache(owner, clip):
    with transaction.atomic():
        like(owner, clip)
        assert (has_liked(owner, clip), cache_jobs().count()) == (True, 1)
        transaction.set_rollback(True)
    assert (has_liked(owner, clip), like_count(clip), cache_jobs().count()) == (False, 0, 0)


def test_a_transaction_reads_its_own_write_and_others_see_it_at_commit(owner, clip):
    assert not has_liked(owner, clip)
    with transaction.atomic():
        like(owner, clip)
        assert has_liked(owner, clip)
        assert not elsewhere(lambda: has_liked(owner, clip))
    assert elsewhere(lambda: has_liked(owner, clip))


def test_a_repeat_is_seen_even_if_the_first_writer_has_yet_to_delete(owner, clip, monkeypatch):
    seen = []

    def repeat_and_read():
        like(owner, clip)
        seen.append(has_liked(owner, clip))

    assert not has_liked(owner, clip)
    stall(monkeypatch, "delete", repeat_and_read)
    like(owner, clip)
    assert (seen, Like.objects.count()) == ([True], 1)


def test_the_job_is_due_a_second_after_the_write(owner, clip):
    before = timezone.now()
    like(owner, clip)
    assert before <= cache_jobs().get().lock - timedelta(seconds=1) <= timezone.now()


@pytest.mark.parametrize("arguments", [(), (None,), ("key",), ([],), ([1],), ({},), (["a"], 2)])
def test_a_malformed_job_is_logged_and_not_retried(site, caplog, arguments):
    invalidation.delete_again(*arguments)
    assert "malformed cache job" in caplog.text
    assert not cache_jobs()
