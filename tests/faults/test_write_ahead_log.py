"""SQLite's log stays small, and is gone after a clean stop."""

import signal
import threading
from contextlib import contextmanager
from itertools import groupby

import pytest
from django.db import connection
from django.db.models import F
from django.test.utils import CaptureQueriesContext

from downloads.models import QueueControl
from downloads.queue import Interrupted
from project.database import write_ahead_log
from project.database.write_ahead_log import MEGABYTE, SizeLimit
from tests.disk import database_file, needs_sqlite, overlapping_readers, reader
from tests.downloads.comments.pages import comment, shown, stored_task, visit
from tests.faults.steps import PATIENCE, add_pages, assert_ends_whole, stall_after, wait_for_pages
from tests.faults.test_supervisor import SERVE
from tests.helpers import add_video, submit, work_off

pytestmark = [needs_sqlite, pytest.mark.usefixtures("empty_log")]


@pytest.fixture
def empty_log(site):
    assert write_ahead_log.empty(PATIENCE)


@contextmanager
def log_sizes():
    """The log's size at each of this thread's queries."""
    sizes = []

    def note(execute, *query):
        sizes.append(write_ahead_log.size())
        return execute(*query)

    with connection.execute_wrapper(note):
        yield sizes


def files_of_the_database():
    return sorted(path.name for path in database_file().parent.glob("*.sqlite3*"))


def test_a_fetch_keeps_it_small_while_reads_overlap(api, owner, monkeypatch):
    monkeypatch.setattr(write_ahead_log, "WRITERS", SizeLimit(MEGABYTE, PATIENCE))
    video = add_pages(api, 50)
    task = submit(owner, video)

    with overlapping_readers(), log_sizes() as sizes:
        work_off()

    assert MEGABYTE < max(sizes) < 2 * MEGABYTE
    assert_ends_whole(task, video)


def test_a_read_that_never_ends_costs_one_wait_for_each_doubling(api, owner, monkeypatch):
    brake = SizeLimit(MEGABYTE, patience=0.1)
    monkeypatch.setattr(write_ahead_log, "WRITERS", brake)
    video = add_pages(api, 50)
    task = submit(owner, video)

    with reader(), CaptureQueriesContext(connection) as queries:
        work_off()
        doublings = (write_ahead_log.size() // MEGABYTE).bit_length()

    is_waiting = (query["sql"].startswith("PRAGMA") for query in queries)
    assert 2 <= sum(waits for waits, _ in groupby(is_waiting)) <= doublings
    assert_ends_whole(task, video)
    assert write_ahead_log.empty(0)
    brake.apply()
    assert brake.given_up_at == 0


def test_a_cancel_ends_the_wait(owner):
    def check():
        raise Interrupted

    with reader():
        stored_task(owner, comment("a"))
        with pytest.raises(Interrupted):
            SizeLimit(0, PATIENCE).apply(check)


def test_other_writers_are_held_if_they_keep_setting_the_wait_back(owner, monkeypatch):
    monkeypatch.setattr(write_ahead_log, "HOLD_SECONDS", 1)
    monkeypatch.setattr(write_ahead_log, "SECONDS_BETWEEN_HOLDS", 1)
    QueueControl.objects.create()
    wrote, over = threading.Event(), threading.Event()

    def write():
        while not over.wait(0.01):
            QueueControl.objects.update(paused_by_staff=~F("paused_by_staff"))
            wrote.set()
        connection.close()

    writer = threading.Thread(target=write)
    with overlapping_readers():
        writer.start()
        try:
            assert wrote.wait(PATIENCE)
            assert write_ahead_log.empty(30)
            assert writer.is_alive()
        finally:
            over.set()
            writer.join()


@pytest.mark.parametrize(("page", "waits"), [("?q=text", True), ("summary/", True), ("", False)])
def test_only_pages_that_read_every_comment_wait(owner, signed_in, monkeypatch, page, waits):
    monkeypatch.setattr(write_ahead_log, "READERS", SizeLimit(0, PATIENCE))
    monkeypatch.setattr(write_ahead_log, "LONG_READ_ROWS", 2)
    task = stored_task(owner, comment("a", likes=1), comment("b", likes=2))
    client = signed_in(owner)

    with overlapping_readers(), log_sizes() as sizes:
        assert shown(visit(client, task.get_absolute_url() + page)) == ["b", "a"]

    assert (0 in sizes) == waits


@pytest.mark.parametrize("command", [SERVE, ("worker",)], ids=["serve", "worker"])
def test_a_clean_stop_leaves_none(processes, api, owner, command):
    stall_after(api, 2)
    task = submit(owner, add_pages(api, 5))
    running = processes.start(*command)
    wait_for_pages(task, 2)
    connection.close()
    assert len(files_of_the_database()) == 3

    running.send(signal.SIGTERM)

    assert running.wait() == 0
    assert files_of_the_database() == [database_file().name]


def test_export_leaves_none(processes, api):
    connection.close()
    assert processes.start("export", "-o", "out.csv", add_video(api, 300).id).wait() == 0
    assert files_of_the_database() == [database_file().name]
