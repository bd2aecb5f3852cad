"""Follows docs/running/, with the commands read from the pages themselves."""

import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack

import pytest
from django.db import connection

from tests import servers
from tests.faults.processes import MANAGE, Processes
from tests.faults.steps import needs_a_server
from tests.faults.test_supervisor import SERVE, wait_until_healthy
from tests.helpers import add_video, true_ids, wait_until

PAGES = [MANAGE.parent / "docs/running" / name for name in ("backups.md", "production.md")]
DATABASE = "SQLite" if connection.vendor == "sqlite" else "MariaDB"
CLIENTS = {"SQLite": ["sqlite3"], "MariaDB": ["mariadb", "mariadb-dump"]}[DATABASE]
SECRET = "words that must not stay"

PRINT_FILES = """
from downloads.models import DownloadTask
for task in DownloadTask.objects.order_by("pk"):
    print(task.file.read().decode(), end="")
"""
MAKE_OVERDUE = """
from downloads.models import Snapshot
Snapshot.objects.filter(video__youtube_id="testVideo01").update(started_at="2020-01-01T00:00Z")
"""

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        "TEST_MYSQLD" in os.environ
        or not (os.environ.get("CI") or all(map(shutil.which, CLIENTS))),
        reason=f"needs {DATABASE} and {', '.join(CLIENTS)}",
    ),
]


def commands_under(heading):
    text = "".join(page.read_text("utf-8") for page in PAGES)
    return re.search(rf"^### {heading}\n.*?^```\w+\n(.*?)^```", text, re.M | re.S)[1]


class LoggingMariaDB(servers.MySQL):
    def command(self):
        return [*super().command(), "--log-bin=binlog", "--server-id=1"]


class Installation:
    """Laid out as the page says. Its clients reach only its own servers."""

    def __init__(self, folder, api_url, api_key, stack):
        self.folder = folder
        (folder / ".env").write_text(f"YOUTUBE_API_KEY={api_key}\n")
        environment = dict.fromkeys(["DATABASE_URL", "REDIS_URL", "SECRET_KEY"], "")
        self.add_program("threadsheet", sys.executable, MANAGE)
        if DATABASE == "MariaDB":
            self.server = stack.enter_context(LoggingMariaDB())
            redis = stack.enter_context(servers.Redis())
            environment |= {"DATABASE_URL": self.server.url, "REDIS_URL": redis.url}
            for name in ("mariadb", "mariadb-dump"):
                place = ["-h127.0.0.1", f"-P{self.server.port}", "-uroot"]
                self.add_program(name, shutil.which(name), "--no-defaults", *place)
        environment |= {
            "PATH": f"{folder / 'bin'}{os.pathsep}{os.environ['PATH']}",
            "ENV_FILE": folder / ".env",
            "DATA_DIR": folder / "data",
            "YOUTUBE_API_URL": api_url,
        }
        self.processes = stack.enter_context(Processes(folder, **environment))

    def add_program(self, name, *command):
        path = self.folder / "bin" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f'#!/bin/sh\nexec {shlex.join(map(str, command))} "$@"\n')
        path.chmod(0o755)

    def run(self, script):
        command = self.processes.start_program(["sh", "-c", script])
        assert command.wait(120) == 0, command.output
        return command.output

    def run_python(self, code):
        return self.run(f"threadsheet shell -v 0 -c {shlex.quote(code)}")

    def export(self, video):
        self.run(f"threadsheet export -o {video.id}.jsonl {video.id}")


@pytest.fixture
def installation(api, settings, tmp_path):
    (folder := tmp_path / "home").mkdir()
    with ExitStack() as stack:
        installation = Installation(folder, api.url, settings.YOUTUBE_API_KEY, stack)
        installation.run("threadsheet migrate")
        yield installation


def test_a_backup_of_the_running_site_is_restored_after_a_crash(installation, api):
    server = installation.processes.start(*SERVE)
    wait_until_healthy(server)
    installation.export(earlier := add_video(api, 3, "earlierOne1"))
    installation.run(commands_under(f"Back up {DATABASE}"))
    installation.export(video := add_video(api, 300, texts=["评论 🎉"]))
    key = (installation.folder / "data/secret_key").read_text()
    installation.run(commands_under(f"Back up {DATABASE}"))
    installation.export(add_video(api, 2000, "afterBackup"))
    server.send_to_all(signal.SIGKILL)
    wait_until(lambda: not server.family())
    assert any(installation.folder.glob("data/*-wal")) == (DATABASE == "SQLite")

    installation.run(commands_under(f"Restore {DATABASE}"))

    rows = map(json.loads, installation.run_python(PRINT_FILES).splitlines())
    assert [row["comment_id"] for row in rows] == true_ids(earlier) + true_ids(video)
    assert (installation.folder / "data/secret_key").read_text() == key
    if DATABASE == "SQLite":
        check = 'sqlite3 data/threadsheet.sqlite3 "PRAGMA integrity_check"'
        assert installation.run(check) == "ok\n"
    exported, requests = installation.folder / f"{video.id}.jsonl", len(api.requests)
    before = exported.read_bytes()
    exported.unlink()
    installation.export(video)
    assert (exported.read_bytes(), len(api.requests)) == (before, requests)


@needs_a_server
def test_the_steps_for_mariadb_erase_expired_text_from_its_files(installation, api):
    def files_with_the_text():
        search = ["grep", "-rlF", SECRET, installation.server.folder, installation.folder / "data"]
        return subprocess.run(search, capture_output=True, text=True).stdout.split()

    installation.export(add_video(api, 500, texts=[SECRET, SECRET * 400], reply_texts=[SECRET]))
    installation.export(add_video(api, 100, "otherVideo1"))
    installation.server.stop()  # Or the text might not have reached the table's file.
    installation.server.start()
    installation.run_python(MAKE_OVERDUE)
    installation.run("threadsheet expire_tasks")
    assert len(files_with_the_text()) >= 3

    installation.run(f"mariadb threadsheet <<'END'\n{commands_under('Erase from MariaDB')}END")

    assert files_with_the_text() == []
