"""An installation that an old release fills, and that today's code then takes over."""

import json
import os
import re
import sys
from contextlib import ExitStack, contextmanager
from copy import deepcopy
from pathlib import Path
from urllib.parse import urlsplit
from uuid import uuid4

from django.conf import settings
from django.db import connection
from django.test import override_settings

from tests import servers
from tests.faults.processes import Processes
from tests.helpers import wait_until
from tests.releases import history
from tests.releases.upgrade import youtube
from tests.releases.upgrade.visitor import Visitor
from tests.standin import StandIn

WRITERS = Path(__file__).parent / "writers"
PATIENCE = 120


class Installation(ExitStack):
    """It has a folder, a database and a cache of its own, of the kinds that the suite runs on."""

    def __init__(self, folder):
        super().__init__()
        self.folder = folder
        self._set_up()

    def fill_with_release(self, storage_format):
        """Afterwards `notes` is what that release left, and `old_requests` what it asked."""
        code = history.unpack(storage_format, self.folder / "release")
        youtube.go_back_in_time(self.api)
        youtube.misbehave(self.api)
        notes_file = self.folder / "notes.json"
        writer = [sys.executable, WRITERS / f"format_{storage_format}.py", notes_file]
        _succeed(self.processes.start_program(writer, PYTHONPATH=code))
        self.notes = json.loads(notes_file.read_text()) | {"format": storage_format}
        assert {Path(file).is_relative_to(code) for file in self.notes["code"]} == {True}
        self.old_requests = self.api.requests

    def manage(self, *arguments):
        """Run one of today's commands to its end, and return what it said."""
        return _succeed(self.processes.start(*arguments))

    def start_site(self):
        if self.notes.get("has_stored_key"):
            self.processes.environment["YOUTUBE_API_KEY"] = ""
        site = self.processes.start("serve", "--no-worker", "--port", "0")
        address = wait_until(lambda: re.search(r"127\.0\.0\.1:(\d+)/\n", site.output), PATIENCE)
        self.port = int(address[1])

    def start_worker(self):
        """Quota is back."""
        self.manage("queue", "resume")
        own_settings = "tests.releases.upgrade.settings"
        self.processes.start("worker", DJANGO_SETTINGS_MODULE=own_settings)

    def visitor(self, name):
        """With the session that they began before the upgrade."""
        return Visitor(self.port, self.notes["sessions"][name])

    def script(self):
        return Visitor(self.port, token=self.notes["token"])

    def connect_this_process(self):
        """Let the tests' own models and queries see its database and its cache."""
        self.enter_context(_connected_to(self.database))
        if self.redis_url:
            caches = deepcopy(settings.CACHES)
            caches["default"]["LOCATION"] = self.redis_url
            self.enter_context(override_settings(CACHES=caches))

    def _set_up(self):
        self.api = self.enter_context(StandIn(key=settings.YOUTUBE_API_KEY))
        youtube.fill(self.api)
        data_dir = self.folder / "data"
        if server := os.environ.get("TEST_DATABASE_URL"):
            self.database = f"upgrade_{uuid4().hex}"
            self.server = self.enter_context(_new_database(server, self.database))
            database_url = f"{server.rpartition('/')[0]}/{self.database}"
            self.redis_url = self.enter_context(servers.Redis()).url
        else:
            self.server = None
            self.database = data_dir / "threadsheet.sqlite3"
            database_url = self.redis_url = ""
        processes = Processes(
            self.folder,
            DATA_DIR=data_dir,
            DATABASE_URL=database_url,
            REDIS_URL=self.redis_url,
            SECRET_KEY="",  # So sessions and jobs depend on the one that the release generates.
            YOUTUBE_API_URL=self.api.url,
        )
        self.processes = self.enter_context(processes)


def _succeed(command):
    assert command.wait(PATIENCE) == 0, command.output
    return command.output


@contextmanager
def _new_database(server_url, name):
    """Give a connection to it."""
    import MySQLdb

    server = urlsplit(server_url)
    place = {"host": server.hostname, "port": server.port, "user": server.username}
    with MySQLdb.connect(**place, charset="utf8mb4", autocommit=True) as root:
        root.query(f"CREATE DATABASE {name} CHARACTER SET utf8mb4")
        root.select_db(name)
        try:
            yield root
        finally:
            root.query(f"DROP DATABASE {name}")


@contextmanager
def _connected_to(database):
    usual = connection.settings_dict["NAME"]
    connection.close()
    connection.settings_dict["NAME"] = database
    try:
        yield
    finally:
        connection.close()
        connection.settings_dict["NAME"] = usual
