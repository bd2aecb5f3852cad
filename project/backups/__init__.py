"""An embedded site as one zip file: its SQLite database, its secret key and its finished files."""

import sqlite3
import zlib
from contextlib import closing
from pathlib import Path
from zipfile import BadZipFile

from django.core.management import CommandError
from django.db import connection
from django.utils.crypto import salted_hmac

from project.server.first_run import BAD_INPUT

FORMAT = 1
OWN_APPS = ("project", "downloads", "social")
MANIFEST, DATABASE, FILES = "threadsheet-backup.json", "threadsheet.sqlite3", "files"
# zipfile raises RuntimeError where a changed bit says "encrypted", or names an unknown method.
DAMAGE = (BadZipFile, EOFError, KeyError, RuntimeError, TypeError, ValueError, zlib.error)


def refusal(message: str) -> CommandError:
    return CommandError(message, returncode=BAD_INPUT)


def database_file() -> Path:
    if connection.vendor != "sqlite":
        raise refusal("This is for SQLite. For a database server, see docs/running/backups.md.")
    return Path(connection.settings_dict["NAME"]).resolve()


def has_accounts(database: Path) -> bool:
    if not database.exists():
        return False
    try:
        with closing(sqlite3.connect(database)) as site:
            has_tables = site.execute("SELECT 1 FROM sqlite_master").fetchone()
            return bool(has_tables and site.execute("SELECT 1 FROM auth_user").fetchone())
    except sqlite3.DatabaseError:  # What cannot be read may still be somebody's data.
        return True


def secret_fingerprint() -> str:
    """A fingerprint tells whether two sites share a SECRET_KEY, without giving it away."""
    return salted_hmac("backup", "", algorithm="sha256").hexdigest()
