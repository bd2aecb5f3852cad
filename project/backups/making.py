"""Writes a backup, also while the site runs."""

import json
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from django.conf import settings
from django.db import connection
from django.utils import timezone

from project import __version__, backups
from project.environment import SECRET_KEY_FILE


def back_up(place: Path) -> tuple[Path, int]:
    """Return the backup and how many finished files it holds. It appears only once it is whole."""
    backups.database_file()
    if not connection.introspection.table_names():
        raise backups.refusal(f"There is no site in {settings.DATA_DIR}. Check DATA_DIR.")
    target = _target_in(place)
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
    return target, count


@contextmanager
def _folder_beside(target: Path) -> Iterator[Path]:
    """tempfile would try other names without end in a folder that Windows protects."""
    folder = target.with_name(f".threadsheet-{secrets.token_hex(4)}")
    folder.mkdir(mode=0o700)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _target_in(place: Path) -> Path:
    target = place.resolve()
    if target.is_dir():
        target /= f"threadsheet-{timezone.now():%Y-%m-%d-%H%M%S}.zip"
    if target.suffix.lower() != ".zip":
        raise backups.refusal(f"{target} is no folder, and its name does not end in .zip.")
    if target.is_relative_to(Path(settings.MEDIA_ROOT).resolve()):
        raise backups.refusal(f"{target} is among the files to back up. Choose another place.")
    if target.exists() and not _is_backup(target):
        raise backups.refusal(f"{target} exists and is no backup, so it was left alone.")
    return target


def _is_backup(path: Path) -> bool:
    with suppress(BadZipFile), ZipFile(path) as archive:
        return backups.MANIFEST in archive.namelist()
    return False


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
        "demo": settings.DEMO,
        "made_at": timezone.now().isoformat(timespec="seconds"),
        "secret_fingerprint": backups.secret_fingerprint(),
    }
    archive.writestr(backups.MANIFEST, json.dumps(manifest, indent=2))
    return count
