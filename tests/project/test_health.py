"""`/healthz` while the database does not answer."""

import threading
import time
from contextlib import closing, contextmanager

import pytest
from django.db import connection, connections

from downloads import jobs
from tests.helpers import wait_until
from tests.social.helpers import at_once

pytestmark = pytest.mark.slow

ON_MYSQL = connection.vendor == "mysql"
HEALTHY = {"database": "ok", "cache": "ok", "poller": "ok"}


def probe_threads():
    return [thread for thread in threading.enumerate() if thread.name.startswith("probe")]


@contextmanager
def holding(*statements):
    with closing(connections.create_connection("default")) as rival, rival.cursor() as cursor:
        for statement in statements:
            cursor.execute(statement)
        yield
    wait_until(lambda: not probe_threads())


def write_lock():
    if ON_MYSQL:
        return holding("BEGIN", "SELECT * FROM downloads_queuecontrol FOR UPDATE")
    return holding("BEGIN IMMEDIATE")


def report(client):
    start = time.monotonic()
    response = client.get("/healthz")
    assert time.monotonic() - start < 2
    assert response.status_code == (200 if response.json() == HEALTHY else 503)
    return response.json()


@pytest.fixture(autouse=True)
def _healthy(site, client):
    jobs.poll()
    assert report(client) == HEALTHY


def test_a_write_lock_takes_down_what_writes_to_the_database(client):
    with write_lock():
        cache = "ok" if ON_MYSQL else "down"
        assert report(client) == {"database": "down", "cache": cache, "poller": "ok"}
    assert report(client) == HEALTHY


def test_polling_during_a_lock_piles_nothing_up(client):
    with write_lock():
        reports = at_once(*[lambda: client.get("/healthz").json()] * 4)
        reports += [report(client) for _ in range(5)]
        assert {each["database"] for each in reports} == {"down"}
        assert len(probe_threads()) <= 2


@pytest.mark.skipif(not ON_MYSQL, reason="no lock stops a read on SQLite")
def test_locked_tables_hold_up_no_check_from_a_signed_in_browser(owner, signed_in):
    client = signed_in(owner)
    with holding("LOCK TABLES downloads_queuecontrol WRITE, django_session WRITE"):
        assert report(client) == {"database": "down", "cache": "ok", "poller": "down"}
    assert report(client) == HEALTHY


def test_the_request_itself_asks_the_database_nothing(owner, signed_in, django_assert_num_queries):
    client = signed_in(owner)
    with django_assert_num_queries(0):
        assert report(client) == HEALTHY
