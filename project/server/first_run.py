"""What `serve`, `worker` and `export` make sure of before they start."""

import secrets
from contextlib import AbstractContextManager
from typing import NamedTuple

from django.conf import settings
from django.contrib.auth.models import User
from django.core import checks
from django.core.management import CommandError, call_command
from django.core.management.commands import migrate
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor
from django.db.models import QuerySet

from project import api_key
from project.environment import ENV_FILE
from project.files import locked
from project.models import StoredKey
from project.signals import database_migrated

BAD_INPUT = 2
FIRST_ACCOUNT = "admin"


def prepare(*, needs_key: bool = True) -> None:
    for fault in checks.run_checks(tags=["extensions"]):
        raise CommandError(f"{fault.msg} {fault.hint}", returncode=BAD_INPUT)
    prepare_database()
    if needs_key and not (settings.YOUTUBE_API_KEY or api_key.is_stored()):
        raise CommandError(
            "YOUTUBE_API_KEY is not set, and no key is stored. Run the command start to enter one "
            f"in the browser, put one from console.cloud.google.com in {ENV_FILE}, or try --demo.",
            returncode=BAD_INPUT,
        )


class SiteState(NamedTuple):
    has_key: bool
    has_staff: bool


def standing() -> SiteState:
    """Tell what the site has so far. This writes nothing, and works before the first migration."""
    tables = connection.introspection.table_names()

    def has_any(rows: QuerySet) -> bool:
        return rows.model._meta.db_table in tables and rows.exists()

    has_key = bool(settings.YOUTUBE_API_KEY) or has_any(StoredKey.objects.all())
    return SiteState(has_key, has_any(User.objects.filter(is_staff=True)))


def is_set_up() -> bool:
    return any(standing())


def one_at_a_time() -> AbstractContextManager[None]:
    """Return a lock for work that only the first of several commands must do. Do not nest it."""
    return locked(settings.DATA_DIR / "migrate.lock")


def prepare_database() -> None:
    """Migrate SQLite. A database server is shared, so migrating it is the operator's step."""
    try:
        with one_at_a_time():
            if not is_migrated():
                _migrate()
            database_migrated.send(None)
    except (DatabaseError, OSError) as error:
        raise CommandError(f"The database is unusable: {error}", returncode=BAD_INPUT) from error


def is_migrated() -> bool:
    executor = MigrationExecutor(connection)
    return not executor.migration_plan(executor.loader.graph.leaf_nodes())


def _migrate() -> None:
    if connection.vendor != "sqlite":
        raise CommandError("The database is not up to date: run migrate.", returncode=BAD_INPUT)
    call_command(migrate.Command(), verbosity=0, interactive=False)


def create_first_account() -> str | None:
    """Return the new staff account's password, or None if there is staff already."""
    with one_at_a_time():
        if User.objects.filter(is_staff=True) or User.objects.filter(username=FIRST_ACCOUNT):
            return None
        password = secrets.token_hex(8)
        User.objects.create_superuser(FIRST_ACCOUNT, password=password)
    return password
