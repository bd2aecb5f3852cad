"""Puts a backup in the place of the site's data. Nothing is touched until it has proved whole."""

import json
import shutil
import sqlite3
from contextlib import ExitStack, closing
from dataclasses import dataclass
from io import StringIO
from pathlib import Path
from typing import Any, cast
from zipfile import ZipFile

from django.conf import settings
from django.core.cache import cache
from django.core.management import call_command
from django.db import connections
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone
from django_redis.cache import RedisCache
from redis import RedisError

from project import backups
from project.backups import leftovers
from project.environment import SECRET_KEY_FILE
from project.server import first_run


@dataclass(frozen=True)
class Restored:
    made_at: str
    earlier_data: Path | None
    secret_fingerprint: str


def restore(path: Path, *, replace: bool) -> Restored:
    database = backups.database_file()
    connections.close_all()
    _require_stopped(database)
    has_data = backups.has_accounts(database) or bool(_files_in(Path(settings.MEDIA_ROOT)))
    if has_data and not replace:
        raise backups.refusal(
            f"{settings.DATA_DIR} already holds a site. Add --replace to set that aside."
        )
    unpacked = settings.DATA_DIR / leftovers.UNPACKED
    shutil.rmtree(unpacked, ignore_errors=True)
    try:
        manifest = _unpack(path, unpacked)
        _require_stopped(database)  # Unpacking takes a while.
        _empty_redis()
        aside = _swap(unpacked, database)
    finally:
        shutil.rmtree(unpacked, ignore_errors=True)
    if not has_data:
        shutil.rmtree(aside)
    return Restored(
        manifest["made_at"], aside if has_data else None, manifest["secret_fingerprint"]
    )


def bring_up_to_date() -> str:
    """Migrate the restored site. Call this in a new process, which reads the restored key."""
    first_run.prepare_database()
    if not settings.REDIS_URL:
        cache.clear()
    call_command("expire_tasks", stdout=StringIO())
    return backups.secret_fingerprint()


def _empty_redis() -> None:
    """`cache.clear` would delete other programs' keys too."""
    if settings.REDIS_URL:
        try:
            cast(RedisCache, cache).delete_pattern("*")
        except RedisError as error:
            raise backups.refusal(
                f"Redis cannot be emptied, so nothing was changed: {error}"
            ) from error


def _require_stopped(database: Path) -> None:
    """An exclusive lock fails while any other connection is open, even an idle one."""
    try:
        with closing(sqlite3.connect(database, timeout=2)) as probe:
            probe.executescript("PRAGMA locking_mode=EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT")
    except sqlite3.DatabaseError as error:  # One that is damaged may be the reason to restore.
        if error.sqlite_errorname.startswith("SQLITE_BUSY"):
            raise backups.refusal(
                "The site is running. Stop every start, serve, worker and export first."
            ) from error


def _unpack(path: Path, folder: Path) -> dict[str, Any]:
    try:
        with ZipFile(path) as archive:
            manifest: dict[str, Any] = json.loads(archive.read(backups.MANIFEST))
            if manifest["format"] > backups.FORMAT:
                raise _made_by_newer_version(manifest)
            if manifest["demo"] != settings.DEMO:
                raise backups.refusal(
                    "A backup of the demo is restored with --demo, and a real site's without it."
                )
            archive.extractall(folder)
        with closing(sqlite3.connect(folder / backups.DATABASE)) as copy:
            if copy.execute("PRAGMA quick_check").fetchone() != ("ok",):
                raise sqlite3.DatabaseError("its database fails SQLite's check")
            applied = set(copy.execute("SELECT app, name FROM django_migrations"))
    except (*backups.DAMAGE, sqlite3.DatabaseError) as error:
        raise backups.refusal(
            f"{path} is no Threadsheet backup, or is damaged ({error}). Nothing was changed."
        ) from error
    unknown = applied - set(MigrationLoader(None).disk_migrations)
    if any(app in backups.OWN_APPS for app, _ in unknown):
        raise _made_by_newer_version(manifest)
    return manifest


def _made_by_newer_version(manifest: dict[str, Any]) -> Exception:
    return backups.refusal(
        f"A newer Threadsheet ({manifest['version']}) made this backup. Upgrade this one first."
    )


def _swap(unpacked: Path, database: Path) -> Path:
    """Return the folder with what was there. Folders may be mounts or links, so only files move."""
    aside: Path = settings.DATA_DIR / timezone.now().strftime(leftovers.SET_ASIDE)
    # A log that was left beside the restored database would corrupt it.
    places = {
        Path(backups.DATABASE + end): Path(f"{database}{end}") for end in ("-wal", "-shm", "")
    }
    if (unpacked / SECRET_KEY_FILE).exists():
        (unpacked / SECRET_KEY_FILE).chmod(0o600)
        places[Path(SECRET_KEY_FILE)] = settings.DATA_DIR / SECRET_KEY_FILE
    files = Path(settings.MEDIA_ROOT)
    for name in _files_in(files) + _files_in(unpacked / backups.FILES):
        places[backups.FILES / name] = files / name
    aside.mkdir()
    moves = [(place, aside / name) for name, place in places.items() if place.exists()]
    moves += [
        (unpacked / name, place) for name, place in places.items() if (unpacked / name).exists()
    ]
    _move_all_or_none(moves)
    return aside


def _move_all_or_none(moves: list[tuple[Path, Path]]) -> None:
    with ExitStack() as undoing:
        for source, target in moves:
            _move(source, target)
            undoing.callback(shutil.move, target, source)
        undoing.pop_all()


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        shutil.move(source, target)
    finally:
        if source.exists():  # What cannot be renamed is copied, and that may have begun.
            target.unlink(missing_ok=True)


def _files_in(folder: Path) -> list[Path]:
    return [path.relative_to(folder) for path in folder.rglob("*") if path.is_file()]
