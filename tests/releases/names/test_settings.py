"""A released `.env` still means what it meant. These tests only read settings."""

import ast
import subprocess
import sys
from importlib.util import find_spec

import pytest

from tests.releases.history import CHECKOUT

API_URL = "http://127.0.0.1:0"
STORAGE = "django.core.files.storage.InMemoryStorage"

# A line of `.env`, the expression in Django's settings that shows it, and that expression's value.
LINES = [
    ("YOUTUBE_API_KEY=a-key", "YOUTUBE_API_KEY", "a-key"),
    (f"YOUTUBE_API_URL={API_URL}/v3", "YOUTUBE_API_URL", f"{API_URL}/v3"),
    ("HTTPS_PROXY=http://127.0.0.1:0", "HTTPS_PROXY", "http://127.0.0.1:0"),
    ("DAILY_QUOTA=500", "DAILY_QUOTA", 500),
    ("QUEUE_CONCURRENCY=3", "QUEUE_CONCURRENCY", 3),
    ("QUEUE_SLICE_SECONDS=11", "QUEUE_SLICE_SECONDS", 11),
    ("QUEUE_LEASE_SECONDS=12", "QUEUE_LEASE_SECONDS", 12),
    ("REUSE_MINUTES=0", "REUSE_MINUTES", 0),
    ("RETENTION_DAYS=7", "RETENTION_DAYS", 7),
    ("ALLOW_SIGNUP=true", "ALLOW_SIGNUP", True),
    ("DATA_DIR=elsewhere", "DATA_DIR.name", "elsewhere"),
    ("REDIS_URL=redis://127.0.0.1:0/2", "CACHES['default']['LOCATION']", "redis://127.0.0.1:0/2"),
    ("SITE_URL=https://example.org", "CSRF_TRUSTED_ORIGINS", ["https://example.org"]),
    ("TRUSTED_PROXY=*", "TRUSTED_PROXY", "*"),
    ("SECRET_KEY=a-secret", "SECRET_KEY", "a-secret"),
    (f"STORAGE_BACKEND={STORAGE}", "STORAGES['default']['BACKEND']", STORAGE),
    ("STORAGE_OPTIONS=a=1,b=2", "STORAGES['default']['OPTIONS']", {"a": "1", "b": "2"}),
    ("EXPORT_FORMATS=tsv=mine.write", "EXPORT_FORMATS['tsv']", "mine.write"),
    ("THREADSHEET_DEBUG=true", "DEBUG", True),
]
DEFAULTS = {
    "DAILY_QUOTA": 10_000,
    "QUEUE_CONCURRENCY": 1,
    "QUEUE_SLICE_SECONDS": 60,
    "QUEUE_LEASE_SECONDS": 30,
    "REUSE_MINUTES": 60,
    "RETENTION_DAYS": 30,
    "ALLOW_SIGNUP": False,
    "DEBUG": False,
    "DATABASES['default']['NAME'].relative_to(DATA_DIR).as_posix()": "threadsheet.sqlite3",
    "MEDIA_ROOT.relative_to(DATA_DIR).as_posix()": "files",
    "SECRET_KEY == (DATA_DIR / 'secret_key').read_text()": True,
}


def settings_from(folder, lines, expressions):
    """The value of each expression, in a process that has only these lines in its ENV_FILE."""
    (folder / "own.env").write_text("\n".join(lines))
    values = ", ".join(f"{expression!r}: {expression}" for expression in expressions)
    printed = subprocess.check_output(
        [sys.executable, "-c", f"from project.settings import *; print({{{values}}})"],
        env={"ENV_FILE": "own.env", "PYTHONPATH": CHECKOUT},
        cwd=folder,
        text=True,
    )
    return ast.literal_eval(printed)


def test_each_setting_is_read(tmp_path):
    expected = {expression: value for _, expression, value in LINES}
    assert settings_from(tmp_path, [line for line, *_ in LINES], expected) == expected


def test_the_defaults_stay(tmp_path):
    lines = ["DATA_DIR=data", f"YOUTUBE_API_URL={API_URL}"]
    assert settings_from(tmp_path, lines, DEFAULTS) == DEFAULTS


@pytest.mark.skipif(not find_spec("MySQLdb"), reason="mysqlclient is not installed")
def test_the_address_of_the_database_is_read(tmp_path):
    address = "mysql://ada:a%20password@127.0.0.1/comments"
    lines = ["DATA_DIR=data", f"YOUTUBE_API_URL={API_URL}", f"DATABASE_URL={address}"]
    parts = {"USER": "ada", "PASSWORD": "a password", "HOST": "127.0.0.1", "NAME": "comments"}
    expected = {f"DATABASES['default']['{name}']": value for name, value in parts.items()}
    assert settings_from(tmp_path, lines, expected) == expected
