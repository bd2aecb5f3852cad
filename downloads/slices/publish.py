"""Writes a file under a temporary name, and offers it only through the fence."""

import os
import secrets
from contextlib import closing
from functools import cached_property
from pathlib import Path
from typing import IO

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage

from downloads import queue
from downloads.exports.contents import Contents
from downloads.exports.writing import write
from downloads.models import DownloadTask, FetchPause
from downloads.queue import Lease
from downloads.reasons import Reason
from project.files import discard

STORAGE_FOLDER = "exports"


def drafts_folder() -> Path:
    return Path(settings.DATA_DIR) / "tmp"


def name_prefix(task: DownloadTask) -> str:
    """All files of one attempt share this prefix, so that clean-up can tell they are in use."""
    return f"{task.key}-{task.attempt}-"


def publish(lease: Lease) -> None:
    task = lease.task
    if task.is_batch and not (task.stored_only or task.title_id):
        with lease.fenced():  # Its title goes when it expires, and a retry reads no link again.
            task.keep_first_videos_title()
    is_out_of_quota = queue.fetch_pause(queue.peek()) == FetchPause.QUOTA
    source_goes_on = task.origin != task and task.origin.is_unfinished
    contents = Contents.of(task, out_of_quota=is_out_of_quota and source_goes_on)
    has_nothing = contents.shortfall and not contents.selection.snapshots
    if task.is_batch and has_nothing and not task.stored_only:
        lease.fail(task, Reason.NO_VIDEOS)
        return
    name = _write(lease, contents)
    if not lease.succeed(task, name, contents.selection.excerpts, contents.shortfall):
        discard(default_storage, name)


def _write(lease: Lease, contents: Contents) -> str:
    conditions = contents.selection.conditions
    drafts_folder().mkdir(exist_ok=True)
    draft = drafts_folder() / f"{name_prefix(lease.task)}{secrets.token_hex(8)}.{conditions.format}"
    try:
        with draft.open("w+b") as out:
            write(contents, out, lease.check)
            out.flush()
            os.fsync(out.fileno())
        with closing(_Movable(draft)) as whole:
            return default_storage.save(f"{STORAGE_FOLDER}/{draft.name}", whole)
    finally:
        draft.unlink(missing_ok=True)


class _Movable(File):
    """A storage on the same disk moves it into place, which Windows allows only while it is closed.

    So it is opened only when another kind of storage reads it.
    """

    mode = "rb"

    def __init__(self, path: Path) -> None:
        self.path, self.name, self.size = path, str(path), path.stat().st_size

    @cached_property
    def file(self) -> IO[bytes]:  # type: ignore[override]
        return self.path.open("rb")

    def temporary_file_path(self) -> str:
        return str(self.path)

    def close(self) -> None:
        if "file" in vars(self):
            super().close()
