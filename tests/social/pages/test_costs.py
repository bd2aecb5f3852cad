"""What a page asks of the database and the cache does not grow with its rows."""

from unittest import mock

import pytest
from django.core.cache import cache
from django.db import connection
from django.test.utils import CaptureQueriesContext

from social import services
from social.cache import store
from tests.helpers import add_video, submit
from tests.social.pages.steps import befriend, new_people, new_share, new_video

pytestmark = pytest.mark.slow


@pytest.fixture
def paths(friend):
    tabs = ["", "likes/", "followers/", "following/", "friends/"]
    library = ["/library/", "/library/shared/", "/library/most-liked/", "/people/"]
    return [*library, "/videos/video000000/", *(f"/people/{friend.pk}/{tab}" for tab in tabs)]


def add_rows(viewer, subject, numbers):
    for number, person in zip(numbers, new_people(len(numbers), f"from{numbers[0]}"), strict=True):
        befriend(viewer, person)
        befriend(subject, person)
        services.like(person, new_video(0))
        services.like(subject, new_video(number))
        new_share(person, new_video(0), "FRIENDS")
        new_share(subject, new_video(number))


def cost(client, path):
    """The SQL statements, and the number of cache lookups."""
    with (
        CaptureQueriesContext(connection) as queries,
        mock.patch.object(store, "get_many", wraps=store.get_many) as lookups,
    ):
        assert client.get(path).status_code == 200
    return [query["sql"] for query in queries], lookups.call_count


def cold_and_warm_counts(client, path):
    cache.clear()
    return [(len(sql), lookups) for sql, lookups in (cost(client, path), cost(client, path))]


def test_more_rows_take_no_more_round_trips(owner, friend, signed_in, paths):
    client = signed_in(owner)
    befriend(owner, friend)
    add_rows(owner, friend, range(1))
    with_few = {path: cold_and_warm_counts(client, path) for path in paths}
    add_rows(owner, friend, range(1, 9))
    assert {path: cold_and_warm_counts(client, path) for path in paths} == with_few


def test_no_page_counts_relations_or_skips_rows(owner, friend, signed_in, paths):
    add_rows(owner, friend, range(2))
    client = signed_in(owner)
    statements = [sql for path in paths for sql in cost(client, path)[0] if "social_" in sql]
    assert statements
    assert [sql for sql in statements if "COUNT(" in sql or "OFFSET" in sql] == []


def test_polling_an_unfinished_task_asks_nothing_of_the_library(api, owner, signed_in):
    task = submit(owner, add_video(api))
    statements, lookups = cost(signed_in(owner), f"/tasks/{task.pk}/status/")
    assert lookups == 0
    assert [sql for sql in statements if "social_" in sql] == []
