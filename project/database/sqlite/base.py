import time
from pathlib import Path
from sqlite3 import SQLITE_BUSY, Connection
from typing import Any

from django.conf import settings
from django.db import OperationalError
from django.db.backends.sqlite3 import base

from project.files import locked, make_private

MILLISECONDS_PER_TRY = 1


class DatabaseWrapper(base.DatabaseWrapper):
    def get_new_connection(self, conn_params: dict[str, Any]) -> Connection:
        connection: Connection = super().get_new_connection(conn_params)
        for ending in ("", "-wal", "-shm"):
            make_private(Path(f"{self.settings_dict['NAME']}{ending}"))
        if connection.execute("PRAGMA journal_mode").fetchone() != ("wal",):
            # Of two connections that switch at once, SQLite fails one without letting it wait.
            with locked(settings.DATA_DIR / "journal.lock"):
                connection.execute("PRAGMA journal_mode=WAL")
        return connection

    def _start_transaction_under_autocommit(self) -> None:
        """Try for the write lock at a steady pace, for as long as SQLite would wait.

        Its own pauses grow to 100 ms, and so miss the gaps between a busy writer's transactions.
        """
        patience = self.settings_dict["OPTIONS"]["timeout"]
        deadline = time.monotonic() + patience
        self._set_busy_timeout(MILLISECONDS_PER_TRY)
        try:
            while True:
                try:
                    super()._start_transaction_under_autocommit()  # type: ignore[misc]
                    return
                except OperationalError as error:
                    if not _is_busy(error) or time.monotonic() >= deadline:
                        raise
        finally:
            self._set_busy_timeout(int(patience * 1000))

    def _set_busy_timeout(self, milliseconds: int) -> None:
        with self.wrap_database_errors:
            self.connection.execute(f"PRAGMA busy_timeout = {milliseconds}")


def _is_busy(error: OperationalError) -> bool:
    """An extended result code has the primary one in its lowest byte."""
    return getattr(error.__cause__, "sqlite_errorcode", 0) & 0xFF == SQLITE_BUSY
