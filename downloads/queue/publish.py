"""Writes a file under a temporary name, and offers it only through the fence."""

import os
import secrets
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage

from downloads import formats
from downloads.exports.about import about
from downloads.exports.contents import Contents
from downloads.models import Batch, FetchPause, Work
from downloads.queue import pauses, transitions
from downloads.queue.lease import Lease
from downloads.queue.lock import peek
from downloads.reasons import Reason

STORAGE_FOLDER = "exports"


def drafts_folder() -> Path:
    return Path(settings.DATA_DIR) / "tmp"


def name_prefix(work: Work) -> str:
    """How the names of this attempt's files begin, so that clean-up can tell they are in use."""
    return f"{work._meta.model_name}-{work.pk}-{work.attempt}-"


def publish(lease: Lease[Any]) -> None:
    work = lease.work
    contents = Contents.of(work, out_of_quota=pauses.fetch_pause(peek()) == FetchPause.QUOTA)
    if (
        isinstance(work, Batch)
        and contents.shortfall
        and not (work.stored_only or contents.has_data)
    ):
        lease.release(partial(transitions.fail, reason=Reason.NO_VIDEOS))
        return
    name = _write(lease, contents)
    result: dict[str, Any] = {"file": name, "row_count": contents.row_count}
    if isinstance(work, Batch):
        result["comments_up_to"] = contents.up_to
    if not lease.release(partial(transitions.succeed, shortfall=contents.shortfall, **result)):
        default_storage.delete(name)


def _write(lease: Lease[Any], contents: Contents) -> str:
    conditions = contents.conditions
    rows = chain.from_iterable(_while_leased(lease, contents.row_batches()))
    export = formats.Export(rows, partial(about, contents), conditions.zone)
    drafts_folder().mkdir(exist_ok=True)
    draft = drafts_folder() / f"{name_prefix(lease.work)}{secrets.token_hex(8)}.{conditions.format}"
    try:
        with draft.open("w+b") as out:
            formats.writer(conditions.format)(export, out)
            out.flush()
            os.fsync(out.fileno())
            return default_storage.save(f"{STORAGE_FOLDER}/{draft.name}", _Movable(out))
    finally:
        draft.unlink(missing_ok=True)


def _while_leased(
    lease: Lease[Any], batches: Iterable[list[formats.Row]]
) -> Iterator[list[formats.Row]]:
    for batch in batches:
        lease.check()
        yield batch


class _Movable(File):
    """A file that a storage on the same disk moves into place, instead of copying."""

    def temporary_file_path(self) -> str:
        return str(self.name)
