from pathlib import Path
from sqlite3 import Connection
from typing import Any

from django.conf import settings
from django.db.backends.sqlite3 import base

from project.files import locked, make_private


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
