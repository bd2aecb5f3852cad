"""Locks files, keeps them from the machine's other accounts, and deletes them."""

import logging
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from django.core.files import locks
from django.core.files.storage import Storage

logger = logging.getLogger(__name__)

GROUP_AND_OTHERS = stat.S_IRWXG | stat.S_IRWXO


def discard(storage: Storage, name: str) -> bool:
    """Windows cannot delete a file that is open, so a refusal is left to the next clean-up."""
    try:
        storage.delete(name)
    except PermissionError as error:
        logger.warning("Left %s for the next clean-up: %s", name, error.strerror)
        return False
    return True


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Hold a lock between one machine's processes. The system frees it if its holder dies."""
    with path.open("ab") as file:
        locks.lock(file, locks.LOCK_EX)
        try:
            yield
        finally:
            locks.unlock(file)


def make_private(path: Path) -> None:
    """Leave alone a folder that is meant for everyone, as /tmp is, and what is not ours to change.

    The umask is no way to do this, since it would also apply to the files that `export` writes.
    """
    with suppress(OSError):
        mode = path.stat().st_mode
        if mode & GROUP_AND_OTHERS and not mode & stat.S_ISVTX:
            path.chmod(stat.S_IMODE(mode) & ~GROUP_AND_OTHERS)
