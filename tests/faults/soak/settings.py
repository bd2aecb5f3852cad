"""The project's own settings, with a disk that can be made to fill up."""

from project.settings import *  # noqa: F403
from project.settings import EXPORT_FORMATS

EXPORT_FORMATS["jsonl"] = "tests.faults.traps.write"
