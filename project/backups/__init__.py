"""An embedded site as one zip file: its SQLite database, its secret key and its finished files."""

from pathlib import Path

from django.core.management import CommandError
from django.db import connection
from django.utils.crypto import salted_hmac

from project.server.first_run import BAD_INPUT

FORMAT = 1
MANIFEST, DATABASE, FILES = "threadsheet-backup.json", "threadsheet.sqlite3", "files"


def refusal(message: str) -> CommandError:
    return CommandError(message, returncode=BAD_INPUT)


def database_file() -> Path:
    if connection.vendor != "sqlite":
        raise refusal("This is for SQLite. For a database server, see docs/production.md.")
    return Path(connection.settings_dict["NAME"]).resolve()


def secret_fingerprint() -> str:
    """Tells whether two installations have the same SECRET_KEY, without giving it away."""
    return salted_hmac("backup", "", algorithm="sha256").hexdigest()
