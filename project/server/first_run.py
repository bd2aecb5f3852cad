"""What `serve`, `worker` and `export` make sure of before they start."""

import fcntl
import secrets

from django.conf import settings
from django.contrib.auth.models import User
from django.core import checks
from django.core.management import CommandError, call_command
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor

from project.environment import ENV_FILE

BAD_INPUT = 2
FIRST_ACCOUNT = "admin"


def prepare() -> None:
    _require_api_key()
    for fault in checks.run_checks(tags=["extensions"]):
        raise CommandError(f"{fault.msg} {fault.hint}", returncode=BAD_INPUT)
    prepare_database()


def _require_api_key() -> None:
    if not settings.YOUTUBE_API_KEY:
        raise CommandError(
            f"YOUTUBE_API_KEY is not set. Create a key for the YouTube Data API v3 at "
            f"console.cloud.google.com and put it in {ENV_FILE}, or try --demo.",
            returncode=BAD_INPUT,
        )


def prepare_database() -> None:
    """Migrate SQLite. A database server is shared, so migrating it is the operator's step."""
    try:
        with (settings.DATA_DIR / "migrate.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not _is_migrated():
                _migrate()
    except (OperationalError, OSError) as error:
        raise CommandError(f"The database is unusable: {error}", returncode=BAD_INPUT) from error


def _is_migrated() -> bool:
    executor = MigrationExecutor(connection)
    return not executor.migration_plan(executor.loader.graph.leaf_nodes())


def _migrate() -> None:
    if connection.vendor != "sqlite":
        raise CommandError("The database is not up to date: run migrate.", returncode=BAD_INPUT)
    call_command("migrate", verbosity=0, interactive=False)


def create_first_account() -> str | None:
    """Return the new staff account's password, or None if there is staff already."""
    if User.objects.filter(is_staff=True) or User.objects.filter(username=FIRST_ACCOUNT):
        return None
    password = secrets.token_hex(8)
    User.objects.create_superuser(FIRST_ACCOUNT, password=password)
    return password
