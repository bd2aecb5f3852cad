"""Writes a backup, also while the site runs."""

import json
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from django.conf import settings
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from project import __version__, backups
from project.environment import SECRET_KEY_FILE


def target_in(place: Path) -> Path:
    """Return the file to write, or refuse if that would lose anything."""
    backups.database_file()
    if not connection.introspection.table_names():
        raise backups.refusal(f"There is no site in {settings.DATA_DIR}. Check DATA_DIR.")
    target = place.resolve()
    if target.is_dir():
        target /= f"threadsheet-{'demo-' * settings.DEMO}{timezone.now():%Y-%m-%d-%H%M%S}.zip"
    if target.suffix.lower() != ".zip":
        raise backups.refusal(f"{target} is no folder, and its name does not end in .zip.")
    if target.is_relative_to(Path(settings.MEDIA_ROOT).resolve()):
        raise backups.refusal(f"{target} is among the files to back up. Choose another place.")
    if target.exists():
        _require_own_backup(target)
    return target


def is_of_this_version() -> bool:
    loader = MigrationLoader(connection)
    differences = set(loader.applied_migrations) ^ set(loader.disk_migrations)
    return not any(app in backups.OWN_APPS for app, _ in differences)


def back_up(target: Path) -> int:
    """Return how many finished files the backup holds. It appears only once it is whole."""
    with _folder_beside(target) as folder:
        database, draft = Path(folder, backups.DATABASE), Path(folder, "draft.zip")
        with connection.cursor() as cursor:
            # One read, so one moment's state, and with none of the free pages' old text.
            cursor.execute("VACUUM INTO %s", [str(database)])
        draft.touch(mode=0o600)
        with draft.open("r+b") as out:
            with ZipFile(out, "w", ZIP_DEFLATED, compresslevel=1) as archive:
                count = _pack(archive, database)
            out.flush()
            os.fsync(out.fileno())
        draft.replace(target)
    return count


@contextmanager
def _folder_beside(target: Path) -> Iterator[Path]:
    """tempfile would try other names without end in a folder that Windows protects."""
    folder = target.with_name(f".threadsheet-{secrets.token_hex(4)}")
    folder.mkdir(mode=0o700)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _require_own_backup(path: Path) -> None:
    try:
        with ZipFile(path) as archive:
            earlier = dict(json.loads(archive.read(backups.MANIFEST)))
    except backups.DAMAGE as error:
        raise backups.refusal(f"{path} exists and is no backup, so it was left alone.") from error
    # The manifests of older versions lack `site_made_at`.
    if any(earlier.get(name, value) != value for name, value in _identity().items()):
        raise backups.refusal(
            f"{path} is the backup of another site, or was made with another SECRET_KEY, "
            "so it was left alone."
        )


def _identity() -> dict[str, object]:
    """Return what tells one site from another, and stays when a site is restored elsewhere."""
    first_migration = MigrationRecorder(connection).migration_qs.earliest("pk")
    return {
        "demo": settings.DEMO,
        "secret_fingerprint": backups.secret_fingerprint(),
        "site_made_at": first_migration.applied.isoformat(),
    }


def _pack(archive: ZipFile, database: Path) -> int:
    """The files go first, to leave expiry little time to take one that the database names."""
    count = 0
    for path in sorted(Path(settings.MEDIA_ROOT).rglob("*")):
        with suppress(FileNotFoundError):
            if path.is_file():
                archive.write(path, Path(backups.FILES, path.relative_to(settings.MEDIA_ROOT)))
                count += 1
    archive.write(database, backups.DATABASE)
    key_file = settings.DATA_DIR / SECRET_KEY_FILE
    if key_file.exists() and key_file.read_text().strip() == settings.SECRET_KEY:
        archive.write(key_file, SECRET_KEY_FILE)
    manifest = {
        "format": backups.FORMAT,
        "version": __version__,
        "made_at": timezone.now().isoformat(timespec="seconds"),
        **_identity(),
    }
    archive.writestr(backups.MANIFEST, json.dumps(manifest, indent=2))
    return count
