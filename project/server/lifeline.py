"""A supervised process's side: how it starts, and how it learns that it must stop.

Signals differ between systems, and do not come when the supervisor is killed. So each process
holds one end of a pipe, and stops when the other end closes, for whatever reason.
"""

import os
import sys
import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pkgutil import resolve_name
from typing import Any

import psutil
from django.conf import settings

from project.server import shutdown, startup

FINISHED = "finished"  # Any other message is the id of a process that has joined.

_held: list["Lifeline"] = []


@dataclass(frozen=True)
class Lifeline:
    """Functions are named by their paths, since importing them needs Django to be set up."""

    pipe: Connection
    grace_seconds: float
    settings: dict[str, Any]  # Those that were decided after the command had started.

    def lead(self, function: str, *arguments: Any) -> None:
        """Run the function as a service's first process."""
        if sys.platform != "win32":
            os.setsid()  # Out of reach of Ctrl-Z, and of a terminal that closes.
        self.join(function, *arguments)

    def join(self, function: str, *arguments: Any) -> None:
        """Run the function as one of the service's processes."""
        _held[:] = [self]
        self.tell(os.getpid())
        threading.Thread(target=self._end_when_cut, daemon=True).start()
        startup.set_up_django()
        for name, value in self.settings.items():
            setattr(settings, name, value)
        resolve_name(function)(*arguments)

    def tell(self, message: int | str) -> None:
        with suppress(OSError):  # It is cut already.
            self.pipe.send(message)

    def _end_when_cut(self) -> None:
        with suppress(EOFError, OSError):
            self.pipe.recv()
        shutdown.request()
        time.sleep(self.grace_seconds)
        kill(descendants_of([psutil.Process()]))
        os._exit(1)


def current() -> Lifeline:
    return _held[0]


def descendants_of(processes: Iterable[psutil.Process]) -> set[psutil.Process]:
    found = set()
    for process in processes:
        with suppress(psutil.Error):
            found.update(process.children(recursive=True))
    return found


def kill(processes: Iterable[psutil.Process]) -> None:
    """psutil spares a stranger that has been given one of their ids since."""
    for process in processes:
        with suppress(psutil.Error):
            process.kill()
