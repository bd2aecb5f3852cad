"""The project's settings, cut off from the developer's own `.env`, data and API key."""

import atexit
import os
import shutil
import tempfile

_data_dir = tempfile.mkdtemp(prefix="threadsheet-tests-")
atexit.register(shutil.rmtree, _data_dir, ignore_errors=True)

for _name in """DAILY_QUOTA EXPORT_FORMATS HTTPS_PROXY QUEUE_CONCURRENCY QUEUE_LEASE_SECONDS
    QUEUE_SLICE_SECONDS RETENTION_DAYS REUSE_MINUTES SITE_URL STORAGE_BACKEND THREADSHEET_DEBUG
    THREADSHEET_DEMO TRUSTED_PROXY ALLOW_SIGNUP EMAIL_URL EMAIL_FROM
    WATCH_QUOTA_PERCENT API_REQUESTS_PER_MINUTE https_proxy""".split():  # noqa: SIM905
    os.environ.pop(_name, None)

# Parallel test processes share one Redis server, with a numbered database each.
_redis = os.environ.get("TEST_REDIS_URL", "")
_process_number = os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw")

os.environ |= {
    "ENV_FILE": os.devnull,
    "DATA_DIR": _data_dir,
    "SECRET_KEY": "only for tests",
    "YOUTUBE_API_KEY": "key-for-tests",
    "YOUTUBE_API_URL": "http://127.0.0.1:0",
    # tests/run.py sets these two for the second half of the suite.
    "DATABASE_URL": os.environ.get("TEST_DATABASE_URL", ""),
    "REDIS_URL": _redis and f"{_redis}/{_process_number}",
}

from project.settings import *  # noqa: E402, F403
from project.settings import DATABASE_URL, DATABASES  # noqa: E402

if DATABASE_URL:
    DATABASES["default"]["TEST"] = {"CHARSET": "utf8mb4"}

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
YOUTUBE_RETRY_WAITS = (0.0, 0.0, 0.0, 0.0)
WHITENOISE_AUTOREFRESH = True  # Or each test client would first list all static files.
