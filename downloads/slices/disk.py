"""Recognises a full disk, and keeps enough room to say so."""

import errno
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.db import Error

MYSQL_DISK_FULL = (1021, 1114)
SPARE_BYTES = 256 * 1024
# With less, the next few pages would be paid for and could not be stored.
WORKING_BYTES = 4 * 1024 * 1024


def is_full(error: BaseException) -> bool:
    if isinstance(error, OSError):
        return error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    code = error.args[0] if isinstance(error, Error) and error.args else None
    return code in (*MYSQL_DISK_FULL, "database or disk is full")


@contextmanager
def spare_room(size: int = SPARE_BYTES) -> Iterator[None]:
    """Holds back some disk. If SQLite fills the rest, it needs room to record that it has."""
    with tempfile.TemporaryFile(dir=settings.DATA_DIR) as spare:
        spare.write(os.urandom(size))
        spare.flush()
        yield


def require_room() -> None:
    """Raise OSError unless there is room to work."""
    with spare_room(WORKING_BYTES):
        pass
