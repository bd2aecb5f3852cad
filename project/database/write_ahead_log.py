"""Keeps SQLite's write-ahead log small. On a database server, nothing here has work to do.

SQLite starts its log afresh only at a moment when nobody reads from it. While long reads overlap
and writes go on, that moment never comes by itself, so one side has to wait for the other.
"""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from django.conf import settings
from django.db import Error, connection, connections

from project.server import shutdown

logger = logging.getLogger(__name__)

MEGABYTE = 10**6
LONG_READ_ROWS = 50_000
RETRY_SECONDS = 0.05
HOLD_SECONDS = 5  # The longest that all writers are held at a time.
SECONDS_BETWEEN_HOLDS = 5
REMOVAL_SECONDS = 1

Check = Callable[[], None]


@dataclass
class SizeLimit:
    """Waits for a log that is over the limit to start afresh."""

    limit: int
    patience: float
    given_up_at: int = 0

    def apply(self, check: Check | None = None) -> None:
        if connection.in_atomic_block:  # It would wait for itself.
            return
        if size() < self.given_up_at:
            self.given_up_at = 0
        # A read that outlasts the patience, such as a backup, costs one wait for each doubling.
        limit = max(self.limit, 2 * self.given_up_at)
        if not _shrink_to(limit, self.patience, check):
            self.given_up_at = size()


# Readers wait first, which is enough unless they are another program's or very slow.
READERS = SizeLimit(limit=64 * MEGABYTE, patience=5)
WRITERS = SizeLimit(limit=128 * MEGABYTE, patience=20)


def before_reading(rows: int) -> None:
    if rows >= LONG_READ_ROWS:
        READERS.apply()


def before_writing(check: Check | None = None) -> None:
    """Wait for a large log to shrink, between a long write's transactions. `check` may raise."""
    WRITERS.apply(check)


def empty(patience: float) -> bool:
    """Move all of the log into the database. Return False if a reader was in the way."""
    return not size() or (not connection.in_atomic_block and _shrink_to(0, patience))


def remove() -> None:
    """The last connection to close deletes the log, but services end without closing theirs."""
    deadline = time.monotonic() + REMOVAL_SECONDS  # A killed process takes a moment to let go.
    while connection.vendor == "sqlite" and _path().exists() and time.monotonic() < deadline:
        try:
            _copy_to_database()
            _truncate(hold_writers=0)
        except Error as error:
            logger.warning("Could not empty SQLite's log: %s", error)
            return
        finally:
            connections.close_all()
        time.sleep(RETRY_SECONDS)


def size() -> int:
    if connection.vendor == "sqlite":
        with suppress(FileNotFoundError):
            return _path().stat().st_size
    return 0


def _shrink_to(limit: int, patience: float, check: Check | None = None) -> bool:
    began = time.monotonic()
    next_hold, copied_before = began + SECONDS_BETWEEN_HOLDS, None
    while size() > limit:
        copied = _copy_to_database()
        if _truncate(hold_writers=0):
            break
        now = time.monotonic()
        if now - began >= patience or shutdown.requested():
            return False
        if copied_before is None:
            copied_before = copied
        # Readers come and go, yet others' writes keep setting the wait back: hold those too.
        if now >= next_hold and copied not in (None, copied_before):
            if _truncate(hold_writers=min(HOLD_SECONDS, settings.QUEUE_LEASE_SECONDS / 4)):
                break
            next_hold, copied_before = time.monotonic() + SECONDS_BETWEEN_HOLDS, None
        if check:
            check()
        time.sleep(RETRY_SECONDS)
    return True


def _copy_to_database() -> int | None:
    """Copy what no reader needs, holding up nobody. Return how far that is, if it is known."""
    with connection.cursor() as cursor:
        busy, _, copied = cursor.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchone()
    return None if busy else int(copied)


def _truncate(*, hold_writers: float) -> bool:
    """Wait so many seconds for the readers, during which nobody can write."""
    with connection.cursor() as cursor:
        (usual_wait,) = cursor.execute("PRAGMA busy_timeout").fetchone()
        cursor.execute(f"PRAGMA busy_timeout = {int(hold_writers * 1000)}")
        try:
            busy, _, _ = cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        finally:
            cursor.execute(f"PRAGMA busy_timeout = {usual_wait}")
    return not busy


def _path() -> Path:
    # SQLite keeps the log beside the file that a link points to.
    return Path(f"{Path(connection.settings_dict['NAME']).resolve()}-wal")
