"""`backup` and `restore`, as real processes on SQLite."""

import json
import signal
import sqlite3
from contextlib import ExitStack, closing
from datetime import timedelta
from zipfile import ZipFile

import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.utils import timezone
from redis import Redis

from project import backups
from tests import servers
from tests.faults.processes import Processes
from tests.faults.steps import needs_a_server
from tests.faults.test_supervisor import SERVE, address_of
from tests.helpers import add_video, true_ids, wait_until
from tests.standin import StandIn

pytestmark = pytest.mark.slow
embedded = pytest.mark.skipif(connection.vendor != "sqlite", reason="the first half covers it")

STORE_KEY = "from project import api_key as k; k.store(k.Credentials('stored-key'))"
FROM_THE_FUTURE = """
from django.db.migrations.recorder import MigrationRecorder
from django.db import connection
MigrationRecorder(connection).record_applied("downloads", "9999_later")
"""
RESTORE_BUT_FAIL = """
import itertools, shutil
from django.core.management import call_command
move, numbers = shutil.move, itertools.count(1)
def as_windows_does_with_an_open_file(source, target):
    if next(numbers) == %d:
        shutil.copy(source, target)
        raise PermissionError("in use")
    move(source, target)
shutil.move = as_windows_does_with_an_open_file
call_command("restore", "--replace", "b.zip")
"""
MAKE_OLDER = """
from django.utils.timezone import now, timedelta
Snapshot.objects.update(started_at=now() - timedelta(days=%d))
"""


def query(file, statement):
    with closing(sqlite3.connect(file, timeout=20)) as database:
        return [value for (value,) in database.execute(statement)]


class Machine:
    """Its key is in its database, so it fetches only with the right secret key."""

    def __init__(self, folder, api, **settings):
        folder.mkdir()
        self.folder, self.data = folder, folder / "data"
        blank = dict.fromkeys(["DATABASE_URL", "REDIS_URL", "SECRET_KEY", "YOUTUBE_API_KEY"], "")
        own = {"DATA_DIR": self.data, "YOUTUBE_API_URL": api.url}
        self.processes = Processes(folder, **blank | own | settings)

    def run(self, *arguments, status=0):
        command = self.processes.start(*arguments)
        assert command.wait(120) == status, command.output
        assert "Traceback" not in command.output
        return command.output

    def set_up(self):
        self.run("migrate")
        self.run("shell", "-c", STORE_KEY)

    def export(self, video):
        self.run("export", "-o", "out.jsonl", video.id)
        lines = (self.folder / "out.jsonl").read_bytes().splitlines()
        return [json.loads(line)["comment_id"] for line in lines]

    def query(self, statement):
        return query(self.data / backups.DATABASE, statement)

    def contents(self):
        return {path: path.read_bytes() for path in self.data.rglob("*") if path.is_file()}


@pytest.fixture
def youtube():
    with StandIn(key="stored-key") as api:
        yield api


@pytest.fixture
def machines(tmp_path, youtube):
    with ExitStack() as stack:

        def make(name, **settings):
            machine = Machine(tmp_path / name, youtube, **settings)
            stack.enter_context(machine.processes)
            return machine

        yield make


@pytest.fixture
def old(machines, youtube):
    (machine := machines("old")).set_up()
    machine.export(add_video(youtube, 3, "earlierOne1"))
    return machine


@embedded
def test_labels_come_back_from_a_backup(old, machines):
    old.run("labels", "give", "Starred", "--sample=2", "earlierOne1")
    old.run("backup", "b.zip")
    (new := machines("new")).run("restore", old.folder / "b.zip")
    new.run("export", "--refresh", "--label=Starred", "-o", "out.jsonl", "earlierOne1")
    assert len((new.folder / "out.jsonl").read_bytes().splitlines()) == 2


@embedded
def test_a_backup_in_the_middle_of_a_fetch_goes_on_on_another_machine(old, machines, youtube):
    youtube.latency, video = 0.3, add_video(youtube, 4000, replies=lambda _: 0)
    old.run("export", "--no-wait", "--format", "jsonl", video.id)
    server = old.processes.start(*SERVE, QUEUE_LEASE_SECONDS=3)
    wait_until(lambda: youtube.count("commentThreads") > 5, 90)

    old.run("backup")

    server.destroy()
    [backup] = old.folder.glob("threadsheet-*.zip")
    assert (backup.stat().st_mode & 0o077, list(old.folder.glob(".threadsheet*"))) == (0, [])
    new = machines("new")
    assert "before-restore" not in new.run("restore", backup)
    tasks = "FROM downloads_downloadtask ORDER BY id"
    assert new.query(f"SELECT status {tasks}") == ["SUCCESS", "DOING"]
    [name, _] = new.query(f"SELECT file {tasks}")
    assert (new.data / "files" / name).read_bytes() == (old.data / "files" / name).read_bytes()
    youtube.latency, before = 0, youtube.count("commentThreads")
    assert new.export(video) == true_ids(video)
    assert youtube.count("commentThreads") - before < 40


@embedded
def test_restoring_over_a_site_needs_it_stopped_and_keeps_it(old, youtube):
    old.run("backup", "b.zip")
    server = old.processes.start(*SERVE, "--no-worker")
    address_of(server)
    old.export(add_video(youtube, 300))
    assert "is running" in old.run("restore", "--replace", "b.zip", status=2)
    server.send_to_all(signal.SIGKILL)  # It leaves a log behind.
    wait_until(lambda: not server.family())
    assert "--replace" in old.run("restore", "b.zip", status=2)

    said = old.run("restore", "--replace", "b.zip")

    [aside] = old.data.glob("before-restore-*")
    assert (str(aside) in said, len(list(aside.glob("files/exports/*")))) == (True, 2)
    assert old.query("SELECT COUNT(*) FROM downloads_downloadtask") == [1]
    assert old.query("PRAGMA integrity_check") == ["ok"]


@embedded
def test_a_damaged_site_is_restored_and_what_is_overdue_expires(old):
    old.run("shell", "-c", MAKE_OLDER % 20)
    old.run("backup", "b.zip")
    old.processes.environment["RETENTION_DAYS"] = 10
    (old.data / backups.DATABASE).write_text("damaged" * 1000)
    assert "No backup was written" in old.run("backup", "b.zip", status=1)

    old.run("restore", "--replace", "b.zip")

    assert old.query("SELECT status FROM downloads_downloadtask") == ["EXPIRED"]
    assert list(old.data.glob("files/exports/*")) == []


@embedded
def test_what_is_no_whole_backup_of_this_version_changes_nothing(old):
    old.run("backup", "good.zip")
    old.run("shell", "-c", FROM_THE_FUTURE)
    old.run("backup", "newer.zip")
    whole = (old.folder / "good.zip").read_bytes()
    (old.folder / "cut.zip").write_bytes(whole[:-200])
    (old.folder / "flipped.zip").write_bytes(whole[:9000] + bytes(50) + whole[9050:])
    method = whole.rindex(b"PK\x01\x02") + 10
    (old.folder / "method.zip").write_bytes(whole[:method] + b"\x09" + whole[method + 1 :])
    with ZipFile(old.folder / "other.zip", "w") as other:
        other.writestr("a.txt", "a")
    before = old.contents()

    causes = dict.fromkeys(["cut", "flipped", "method", "other"], "damaged")
    for name, words in (causes | {"newer": "newer Threadsheet", "missing": "no file"}).items():
        assert words in old.run("restore", "--replace", f"{name}.zip", status=2)
    assert "left alone" in old.run("backup", "other.zip", status=2)
    assert "is no folder" in old.run("backup", "nowhere/", status=2)
    assert "No backup was written" in old.run("backup", "nowhere/b.zip", status=1)

    assert old.contents() == before


@embedded
def test_a_secret_key_from_the_environment_stays_out_and_is_missed(machines):
    old = machines("old", SECRET_KEY="only in the environment")
    assert "no site" in old.run("backup", status=2)
    old.set_up()
    assert "keep that too" in old.run("backup", "b.zip")
    assert "secret_key" not in ZipFile(old.folder / "b.zip").namelist()
    assert "another SECRET_KEY" in machines("new").run("restore", old.folder / "b.zip")


@embedded
def test_files_without_a_database_are_somebodys_data_and_their_folder_stays(old, youtube):
    old.run("backup", "b.zip")
    old.export(add_video(youtube, 3))
    (old.data / backups.DATABASE).unlink()
    (old.data / "files").rename(disk := old.folder / "other disk")
    (old.data / "files").symlink_to(disk)
    assert "--replace" in old.run("restore", "b.zip", status=2)

    old.run("restore", "--replace", "b.zip")

    assert len(list(old.data.glob("before-restore-*/files/exports/*"))) == 2
    assert ((old.data / "files").is_symlink(), len(list(disk.glob("exports/*")))) == (True, 1)


@embedded
@pytest.mark.parametrize("failing_move", [2, 5])
def test_a_move_that_fails_puts_the_others_back(old, youtube, failing_move):
    old.run("backup", "b.zip")
    old.export(add_video(youtube, 3))
    before = old.contents()
    assert "not restored" in old.run("shell", "-c", RESTORE_BUT_FAIL % failing_move, status=1)
    assert old.contents() == before


@embedded
def test_the_demo_does_not_become_the_real_site(machines):
    (machine := machines("one")).run("migrate", "--demo")
    machine.run("backup", "--demo", "b.zip")
    assert "--demo" in machine.run("restore", "b.zip", status=2)


@embedded
def test_a_backup_replaces_only_an_earlier_one_of_the_same_site(machines):
    """They all have one secret key, as sites that are started from one `.env` do."""
    site, other = (machines(name, SECRET_KEY="the same") for name in ("site", "other"))
    site.run("migrate")
    site.run("backup", backup := site.folder / "b.zip")
    before = backup.read_bytes()
    for machine, *demo in [(site, "--demo"), (other,)]:
        machine.run("migrate", *demo)
        assert "another site" in machine.run("backup", *demo, backup, status=2)
    assert backup.read_bytes() == before

    other.run("restore", backup)
    other.run("backup", backup)
    assert backup.read_bytes() != before


@embedded
def test_a_backup_holds_nothing_overdue_and_says_when_to_delete_it(old, youtube):
    old.run("shell", "-c", MAKE_OLDER % 31)
    old.run("backup", "b.zip")
    with ZipFile(old.folder / "b.zip") as backup:
        assert [name for name in backup.namelist() if name.startswith("files")] == []
        assert b"A made-up video" in backup.read(backups.DATABASE)  # Its title is not yet due.
        database = backup.extract(backups.DATABASE, old.folder)
    assert query(database, "SELECT COUNT(*) FROM downloads_comment") == [0]

    old.export(add_video(youtube, 3))
    old.run("shell", "-c", MAKE_OLDER % 20)
    assert f"delete it by {timezone.now() + timedelta(days=10):%Y-%m-%d}" in old.run("backup")


@embedded
def test_a_backup_before_an_upgrade_does_not_migrate(old):
    old.run("migrate", "project", "0005")
    before = old.query("SELECT name FROM django_migrations")
    assert "another version" in old.run("backup", "b.zip")
    assert old.query("SELECT name FROM django_migrations") == before


@embedded
def test_comments_expire_in_the_site_that_a_restore_set_aside(old, youtube):
    old.run("backup", "b.zip")
    old.run("shell", "-c", MAKE_OLDER % 31)
    old.run("restore", "--replace", "b.zip")

    [aside] = old.data.glob("before-restore-*")
    assert list(aside.glob("files/exports/*")) == []
    assert query(aside / backups.DATABASE, "SELECT COUNT(*) FROM downloads_comment") == [0]
    assert query(aside / backups.DATABASE, "SELECT status FROM downloads_downloadtask") == [
        "EXPIRED"
    ]
    assert len(list(old.data.glob("files/exports/*"))) == 1


@needs_a_server
def test_only_the_sites_own_keys_leave_redis(machines):
    with servers.Redis() as server:
        (machine := machines("one", REDIS_URL=server.url)).set_up()
        machine.run("backup", "b.zip")
        (client := Redis.from_url(server.url)).mset({"threadsheet:1:old": 1, "other": 1})
        machine.run("restore", "--replace", "b.zip")
        assert (client.exists("threadsheet:1:old"), client.exists("other")) == (0, 1)
        server.stop()
        assert "nothing was changed" in machine.run("restore", "--replace", "b.zip", status=2)


@needs_a_server
def test_a_database_server_is_sent_to_the_manual(site):
    for arguments in (["backup"], ["restore", __file__]):
        with pytest.raises(CommandError, match=r"backups\.md"):
            call_command(*arguments)
