"""What a command tells the Python package, if that has started it."""

import json
import os
import sys
from collections.abc import Callable
from typing import Any

from downloads.exports import results
from downloads.links import Found
from downloads.queue import Pause
from project.server import shutdown
from threadsheet.process import EVENT, EVENTS_VARIABLE


def are_wanted() -> bool:
    return bool(os.environ.get(EVENTS_VARIABLE))


def send_progress(progress: object) -> None:
    _send({"progress": progress})


def send_about(about: Callable[[], dict[str, Any]], found: Found, pause: Pause | None) -> None:
    """Only the command knows all the links that were left out, and when quota returns."""
    if not are_wanted():
        return
    told = about()
    told["warnings"] += results.left_out(found.refused)
    if pause and told["missing"]:
        told["missing"]["message"] = pause.message
    _send({"about": told})


def _send(event: object) -> None:
    try:
        sys.stderr.write(f"{EVENT}{json.dumps(event)}\n")
    except OSError:  # The caller was killed, so nobody wants more quota spent.
        shutdown.request()
