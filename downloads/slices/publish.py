"""Writes a file under a temporary name, and offers it only through the fence."""

import os
import secrets
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage

from downloads import queue
from downloads.exports.contents import Contents
from downloads.exports.writing import write
from downloads.models import Batch, FetchPause, Work
from downloads.queue import Lease
from downloads.reasons import Reason

STORAGE_FOLDER = "exports"


def drafts_folder() -> Path:
    return Path(settings.DATA_DIR) / "tmp"


def name_prefix(work: Work) -> str:
    """How the names of this attempt's files begin, so that clean-up can tell they are in use."""
    return f"{work._meta.model_name}-{work.pk}-{work.attempt}-"


def publish(lease: Lease[Any]) -> None:
    work = lease.work
    is_out_of_quota = queue.fetch_pause(queue.peek()) == FetchPause.QUOTA
    contents = Contents.of(work, out_of_quota=is_out_of_quota)
    has_nothing = contents.shortfall and not contents.selection.snapshots
    if isinstance(work, Batch) and has_nothing and not work.stored_only:
        lease.fail(work, Reason.NO_VIDEOS)
        return
    name = _write(lease, contents)
    if not lease.succeed(work, name, contents.selection.excerpts, contents.shortfall):
        default_storage.delete(name)


def _write(lease: Lease[Any], contents: Contents) -> str:
    conditions = contents.selection.conditions
    drafts_folder().mkdir(exist_ok=True)
    draft = drafts_folder() / f"{name_prefix(lease.work)}{secrets.token_hex(8)}.{conditions.format}"
    try:
        with draft.open("w+b") as out:
            write(contents, out, lease.check)
            out.flush()
            os.fsync(out.fileno())
            return default_storage.save(f"{STORAGE_FOLDER}/{draft.name}", _Movable(out))
    finally:
        draft.unlink(missing_ok=True)


class _Movable(File):
    """A file that a storage on the same disk moves into place, instead of copying."""

    def temporary_file_path(self) -> str:
        return str(self.name)
