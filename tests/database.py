"""Gives tests a database as `migrate` leaves it, without migrating or flushing each time."""

import hashlib
import inspect
import shutil
import tempfile
from functools import cache
from pathlib import Path

from django.db import connection, transaction
from django.db.migrations.loader import MigrationLoader

from project.environment import SOURCE_DIR
from project.files import locked
from tests.faults.processes import Processes

FILE_NAME = "threadsheet.sqlite3"
TEMPLATES = SOURCE_DIR / ".pytest_cache" / "databases"


def copy_migrated(data_dir):
    """Put a migrated SQLite database into an installation's folder."""
    data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    shutil.copy(_template(), data_dir / FILE_NAME)


@cache
def _template():
    """It is kept between runs, until a migration changes or the settings do."""
    migrations = MigrationLoader(connection=None).disk_migrations.values()
    sources = sorted(Path(inspect.getfile(type(each))) for each in migrations)
    text = b"".join(path.read_bytes() for path in [*sources, SOURCE_DIR / "project/settings.py"])
    template = TEMPLATES / f"{hashlib.sha256(text).hexdigest()}.sqlite3"
    TEMPLATES.mkdir(parents=True, exist_ok=True)
    with locked(TEMPLATES / "lock"):
        if not template.exists():
            _migrate_into(template)
    return template


def _migrate_into(path):
    with (
        tempfile.TemporaryDirectory(dir=path.parent) as folder,
        Processes(folder, DATA_DIR=folder, DATABASE_URL="", REDIS_URL="") as processes,
    ):
        command = processes.start("migrate")
        assert command.wait(120) == 0, command.output
        Path(folder, FILE_NAME).rename(path)


def contents():
    with connection.cursor() as cursor:
        return {table: _rows(cursor, table) for table in connection.introspection.table_names()}


def restore(contents):
    """Rewrite the tables that differ. Django's flush would also make the permissions anew.

    Keys are not reset, so a user, a task and a video rarely have the same one by chance.
    """
    with (
        connection.constraint_checks_disabled(),
        transaction.atomic(),
        connection.cursor() as cursor,
    ):
        for table, rows in contents.items():
            if _rows(cursor, table, f"LIMIT {len(rows) + 1}") != rows:
                _rewrite(cursor, connection.ops.quote_name(table), rows)


def _rows(cursor, table, limit=""):
    cursor.execute(f"SELECT * FROM {connection.ops.quote_name(table)} {limit}")
    return cursor.fetchall()


def _rewrite(cursor, table, rows):
    cursor.execute(f"DELETE FROM {table}")
    if rows:
        values = ", ".join(["%s"] * len(rows[0]))
        cursor.executemany(f"INSERT INTO {table} VALUES ({values})", rows)
