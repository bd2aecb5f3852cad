"""Puts a backup in the place of the site's data. Nothing is touched until it has proved whole."""

import json
import shutil
import sqlite3
import zlib
from contextlib import closing
from dataclasses import dataclass
from io import StringIO
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from django.conf import settings
from django.core.cache import cache
from django.core.management import call_command
from django.db import connections
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from project import backups
from project.environment import SECRET_KEY_FILE
from project.server import first_run, fresh

OWN_APPS = ("project", "downloads", "social")


@dataclass(frozen=True)
class Restored:
    made_at: str
    earlier_data: Path | None
    has_its_secret: bool


def restore(path: Path, *, replace: bool) -> Restored:
    database = backups.database_file()
    connections.close_all()
    _require_stopped(database)
    has_data = _has_data(database)
    if has_data and not replace:
        raise backups.refusal(
            f"{settings.DATA_DIR} already holds a site. Add --replace to set that aside."
        )
    unpacked = settings.DATA_DIR / "restoring"
    shutil.rmtree(unpacked, ignore_errors=True)
    try:
        manifest = _unpack(path, unpacked)
        _require_stopped(database)  # Unpacking takes a while.
        aside = _swap(unpacked, database)
    finally:
        shutil.rmtree(unpacked, ignore_errors=True)
    if not has_data:
        shutil.rmtree(aside)
    secret = fresh.call(f"{__name__}.bring_up_to_date", demo=settings.DEMO)
    return Restored(
        manifest["made_at"], aside if has_data else None, secret == manifest["secret_fingerprint"]
    )


def bring_up_to_date() -> str:
    """It runs in a new process, which has read the restored secret key."""
    first_run.prepare_database()
    cache.clear()
    call_command("expire_tasks", stdout=StringIO())
    return backups.secret_fingerprint()


def _require_stopped(database: Path) -> None:
    """Any connection that is open, even an idle one, is in the way of this lock."""
    try:
        with closing(sqlite3.connect(database, timeout=2)) as probe:
            probe.executescript("PRAGMA locking_mode=EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT")
    except sqlite3.DatabaseError as error:  # One that is damaged may be the reason to restore.
        if error.sqlite_errorname.startswith("SQLITE_BUSY"):
            raise backups.refusal(
                "The site is running. Stop every start, serve, worker and export first."
            ) from error


def _has_data(database: Path) -> bool:
    try:
        with closing(sqlite3.connect(database)) as site:
            has_tables = site.execute("SELECT 1 FROM sqlite_master").fetchone()
            return bool(has_tables and site.execute("SELECT 1 FROM auth_user").fetchone())
    except sqlite3.DatabaseError:  # What cannot be read may still be somebody's data.
        return True


def _unpack(path: Path, folder: Path) -> dict[str, Any]:
    try:
        with ZipFile(path) as archive:
            manifest: dict[str, Any] = json.loads(archive.read(backups.MANIFEST))
            if manifest["format"] > backups.FORMAT:
                raise _from_the_future(manifest)
            archive.extractall(folder)
        with closing(sqlite3.connect(folder / backups.DATABASE)) as copy:
            if copy.execute("PRAGMA quick_check").fetchone() != ("ok",):
                raise sqlite3.DatabaseError("its database fails SQLite's check")
            applied = set(copy.execute("SELECT app, name FROM django_migrations"))
    except (BadZipFile, EOFError, KeyError, ValueError, sqlite3.DatabaseError, zlib.error) as error:
        raise backups.refusal(
            f"{path} is no Threadsheet backup, or is damaged ({error}). Nothing was changed."
        ) from error
    if any(app in OWN_APPS for app, _ in applied - set(MigrationLoader(None).disk_migrations)):
        raise _from_the_future(manifest)
    return manifest


def _from_the_future(manifest: dict[str, Any]) -> Exception:
    return backups.refusal(
        f"A newer Threadsheet ({manifest['version']}) made this backup. Upgrade this one first."
    )


def _swap(unpacked: Path, database: Path) -> Path:
    """Return the folder with what was there. DATA_DIR itself may be a mount, so it stays."""
    aside: Path = settings.DATA_DIR / f"before-restore-{timezone.now():%Y-%m-%d-%H%M%S}"
    aside.mkdir()
    places = {backups.FILES: Path(settings.MEDIA_ROOT)}
    if (unpacked / SECRET_KEY_FILE).exists():
        (unpacked / SECRET_KEY_FILE).chmod(0o600)
        places[SECRET_KEY_FILE] = settings.DATA_DIR / SECRET_KEY_FILE
    # A log that was left beside the restored database would corrupt it.
    places |= {backups.DATABASE + end: Path(f"{database}{end}") for end in ("-wal", "-shm", "")}
    for name, place in places.items():
        if place.exists():
            shutil.move(place, aside / name)
    for name, place in places.items():
        if (unpacked / name).exists():
            shutil.move(unpacked / name, place)
    return aside
