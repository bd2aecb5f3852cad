"""Whichever command comes first, alone or beside another, leaves a sound and private folder."""

import os
import sqlite3
import stat
import threading
from contextlib import closing

import pytest
from django.db.utils import load_backend

from project import environment
from tests.faults.processes import Processes
from tests.helpers import wait_until
from tests.project.test_starting import EMBEDDED

on_sqlite = pytest.mark.skipif(bool(os.environ["DATABASE_URL"]), reason="Only SQLite is a file.")


@pytest.fixture
def data(tmp_path, monkeypatch):
    monkeypatch.setenv("DATA_DIR", str(tmp_path / "data"))
    usual = os.umask(0o022)
    yield tmp_path / "data"
    os.umask(usual)


@pytest.fixture
def processes(tmp_path, data):
    with Processes(tmp_path, **EMBEDDED) as started:
        yield started


def modes(*paths):
    return [f"{stat.S_IMODE(path.stat().st_mode):o}" for path in paths]


def connection_to(path, settings):
    options = settings.DATABASES["default"] | {"NAME": path}
    return closing(load_backend(options["ENGINE"]).DatabaseWrapper(options, alias="another"))


def test_the_demo_makes_the_real_sites_folder_private_too(data):
    environment.data_dir(demo=True)
    assert modes(data, data / "demo") == ["700", "700"]


@pytest.mark.parametrize("demo", [False, True])
def test_a_folder_that_was_left_open_is_closed(data, demo):
    data.mkdir(mode=0o755)
    environment.data_dir(demo=demo)
    assert modes(data) == ["700"]


def test_a_folder_that_all_accounts_share_stays_theirs_and_our_parts_are_closed(data):
    (data / "files").mkdir(parents=True)
    data.chmod(0o1777)
    environment.data_dir(demo=False)
    assert modes(data, data / "files") == ["1777", "700"]


@on_sqlite
@pytest.mark.parametrize("is_new", [True, False])
def test_the_database_is_private_wherever_it_is(db, data, tmp_path, settings, is_new):
    path = tmp_path / "elsewhere.db"
    with closing(sqlite3.connect(":memory:" if is_new else path)) as earlier:
        earlier.executescript("PRAGMA journal_mode=WAL; CREATE TABLE old (n)")
        with connection_to(path, settings) as connection:
            connection.cursor().execute("CREATE TABLE new (n)")
            assert modes(*tmp_path.glob("elsewhere.db*")) == ["600"] * 3


@on_sqlite
def test_connections_that_find_no_database_all_get_one(db, tmp_path, settings):
    together, found = threading.Barrier(4), []

    def connect():
        for number in range(40):
            together.wait()
            with connection_to(tmp_path / f"{number}.db", settings) as connection:
                try:
                    found.append(connection.cursor().execute("PRAGMA journal_mode").fetchone()[0])
                except Exception as error:
                    found.append(str(error))

    threads = [threading.Thread(target=connect) for _ in range(together.parties)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert found == ["wal"] * 160


@pytest.mark.slow
def test_a_first_export_in_the_demo_leaves_nothing_open(processes, data):
    assert processes.start("export", "--demo", "-o", "out.csv", "demoSmall01").wait() == 0
    assert modes(data, data / "demo/threadsheet.sqlite3") == ["700", "600"]
    assert modes(*data.glob("demo/files/exports/*")) == ["600"]
    assert modes(data.parent / "out.csv") == ["644"]  # The user's own file follows their umask.


@pytest.mark.slow
@pytest.mark.parametrize("key", ["", "a-key"], ids=["demo", "real"])
def test_two_first_starts_both_run_and_make_one_account(processes, key):
    command = ("start", "--port", "0", "--no-worker")
    both = [processes.start(*command, YOUTUBE_API_KEY=key) for _ in range(2)]
    for each in both:
        wait_until(lambda each=each: "Address:" in each.output or not each.is_running, 120)
    assert "Traceback" not in processes.logs()
    assert processes.logs().count("Mode:     YouTube API" if key else "Mode:     demo") == 2
    assert processes.logs().count("Made the first account") == 1


@pytest.mark.slow
def test_migrate_waits_for_another_first_command(processes):
    both = [processes.start("migrate"), processes.start("queue", "status")]
    assert [each.wait(120) for each in both] == [0, 0], processes.logs()
