"""What can be read in an installation's files, and readers that keep it there."""

import base64
import re
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing, contextmanager
from itertools import cycle
from pathlib import Path

import pytest
from django.conf import settings
from django.db import connection

needs_sqlite = pytest.mark.skipif(connection.vendor != "sqlite", reason="about SQLite's files")

_PRINT_FILE = """
import contextlib, sys
with contextlib.suppress(FileNotFoundError), open(sys.argv[1], "rb") as file:
    sys.stdout.buffer.write(file.read())
"""


def database_file():
    return Path(connection.settings_dict["NAME"])


def files_holding(*texts):
    """The names of the files that hold any of them, plainly or in base64 as the cache writes it."""
    paths = [path for path in settings.DATA_DIR.rglob("*") if path.is_file()]
    if connection.vendor == "sqlite":
        paths += database_file().parent.glob(f"{database_file().name}*")
    encoded = (each.encode() if isinstance(each, str) else each for each in texts)
    pattern = re.compile(b"|".join(re.escape(way) for each in encoded for way in _spellings(each)))
    return sorted(path.name for path in paths if pattern.search(_content(path)))


def _spellings(text):
    yield text
    for start in range(3):
        part = text[start:]
        yield base64.b64encode(part[: len(part) // 3 * 3])


def _content(path):
    # Closing one of SQLite's files here would drop the locks that this process has on it.
    return subprocess.run(
        [sys.executable, "-Sc", _PRINT_FILE, path], stdout=subprocess.PIPE, check=True
    ).stdout


@contextmanager
def reader():
    """A read that lasts as long as the block, or until the function that it gives is called."""
    with closing(_connect()) as other:
        _begin_reading(other)
        yield other.rollback


@contextmanager
def overlapping_readers(seconds=0.1):
    """Each read begins before the last one ends."""
    begun, over = threading.Event(), threading.Event()

    def relay():
        with closing(_connect()) as one, closing(_connect()) as other:
            for starting, ending in cycle([(one, other), (other, one)]):
                _begin_reading(starting)
                ending.rollback()
                begun.set()
                if over.wait(seconds):
                    return

    thread = threading.Thread(target=relay)
    thread.start()
    try:
        assert begun.wait(30)
        yield
        assert thread.is_alive()
    finally:
        over.set()
        thread.join()


def _connect():
    return sqlite3.connect(database_file(), check_same_thread=False)


def _begin_reading(database):
    database.execute("BEGIN")
    database.execute("SELECT count(*) FROM downloads_snapshot").fetchall()
