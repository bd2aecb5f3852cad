"""The settings of commands under test: the project's own, with traps to spring."""

import os

from project.settings import *  # noqa: F403
from project.settings import EXPORT_FORMATS, INSTALLED_APPS, STORAGES

INSTALLED_APPS += ["tests.faults.traps"]
EXPORT_FORMATS["jsonl"] = "tests.faults.traps.write"
STORAGES["default"]["BACKEND"] = "tests.faults.traps.Storage"
YOUTUBE_RETRY_WAITS = (0.05, 0.05, 0.05, 0.05)
WORKER_START_METHOD = os.environ["TEST_START_METHOD"]
