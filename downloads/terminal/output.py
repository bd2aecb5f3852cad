"""Where the file goes. The place is checked before any quota is spent."""

import os
import shutil
import tempfile
from pathlib import Path

from django.conf import settings
from django.core.management import CommandError

from downloads.exports.names import download_name
from downloads.models import Work
from downloads.terminal import FAILED, bad_input


def format_of(output: Path | None, chosen: str | None) -> str:
    ending = output.suffix.lower().removeprefix(".") if output else ""
    if ending and ending not in settings.EXPORT_FORMATS:
        known = ", ".join(f".{name}" for name in settings.EXPORT_FORMATS)
        raise bad_input(f"There is no format .{ending}. End the file's name in one of {known}.")
    if ending and chosen and ending != chosen:
        raise bad_input(f"--format {chosen} does not match the file's ending .{ending}.")
    return ending or chosen or "xlsx"


def require_writable(output: Path | None) -> None:
    try:
        if output and output.exists() and not (output.is_file() and os.access(output, os.W_OK)):
            raise bad_input(f"Cannot write {output}: it is a folder, a device or read-only.")
        tempfile.TemporaryFile(dir=output.resolve().parent if output else Path.cwd()).close()
    except OSError as error:
        raise bad_input(f"Cannot write {output or 'here'}: {error.strerror}.") from error


def holds_something(output: Path | None) -> bool:
    return bool(output and output.exists() and output.stat().st_size)


def save(work: Work, output: Path | None) -> Path:
    """An existing file is replaced only by a whole one."""
    target = output or Path(download_name(work))
    draft = target.resolve().with_name(f".threadsheet-{os.getpid()}.tmp")
    try:
        with work.file.open("rb") as source, draft.open("wb") as out:
            shutil.copyfileobj(source, out)
        draft.replace(target.resolve())
    except OSError as error:
        message = f"Cannot write {target}: {error.strerror}. The comments stay stored for a rerun."
        raise CommandError(message, returncode=FAILED) from error
    finally:
        draft.unlink(missing_ok=True)
    return target
