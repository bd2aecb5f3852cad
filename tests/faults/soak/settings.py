"""The project's own settings, with a disk that can be made to fill up."""

from project.settings import *  # noqa: F403
from project.settings import EXPORT_FORMATS

EXPORT_FORMATS["jsonl"] = "tests.faults.traps.write"
# Shortened like slices and leases. At this rate of kills, few workers would live through the usual
# waits, and so none would get to tell an outage from its own task's fault.
YOUTUBE_RETRY_WAITS = (0.05, 0.1, 0.2, 0.4)
