"""Writes of many rows, and waiting for SQLite's lock."""

import sqlite3
import threading
from contextlib import closing

import pytest
from django.contrib.auth.models import User
from django.db import OperationalError, connection, transaction

from project.database.bulk import newest_keys, update_all
from tests.disk import database_file, needs_sqlite

pytestmark = pytest.mark.usefixtures("site")


@pytest.mark.parametrize("keys", [[], [9001], [9001, 9002, 9003], [9001, 9003, 9005]], ids=str)
def test_the_newest_keys_are_exact_with_or_without_gaps(keys):
    User.objects.bulk_create(User(pk=key, username=f"user{key}") for key in [9000, *keys])
    assert list(newest_keys(User, len(keys))) == keys


def test_updating_many_rows_saves_only_the_named_fields_of_each(owner, friend, outsider, morning):
    for user in (owner, friend, outsider):
        user.first_name, user.last_name, user.last_login = user.username, "unsaved", morning
    update_all([owner, friend], ["first_name", "last_login"])
    assert list(
        User.objects.order_by("pk").values_list("first_name", "last_name", "last_login")
    ) == [
        (owner.username, "", morning),
        (friend.username, "", morning),
        ("", "", None),
    ]


@pytest.fixture
def other_writer():
    with closing(sqlite3.connect(database_file(), check_same_thread=False)) as other:
        other.execute("BEGIN IMMEDIATE")
        yield other


def busy_timeout():
    with connection.cursor() as cursor:
        return cursor.execute("PRAGMA busy_timeout").fetchone()


@needs_sqlite
def test_a_transaction_waits_for_another_writer(other_writer):
    usual = busy_timeout()
    threading.Timer(0.2, other_writer.rollback).start()
    with transaction.atomic():
        assert busy_timeout() == usual
        User.objects.create(username="patient")


@needs_sqlite
def test_a_transaction_gives_up_after_the_time_out(other_writer, monkeypatch):
    monkeypatch.setitem(connection.settings_dict["OPTIONS"], "timeout", 0.05)
    with pytest.raises(OperationalError, match="locked"), transaction.atomic():
        pass
    connection.close()  # The next connection has the usual time-out again.
