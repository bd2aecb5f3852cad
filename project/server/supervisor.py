"""Runs services in process groups of their own, restarts them, and leaves none behind."""

import logging
import multiprocessing
import os
import signal
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from functools import cache

from django.db import connections

from project.database import write_ahead_log
from project.server import shutdown

logger = logging.getLogger(__name__)

GRACE_SECONDS = 6
ORPHAN_GRACE_SECONDS = 4


@cache
def _lifeline() -> tuple[int, int]:
    """A pipe that only the supervisor can write to: it reads as ended once that is dead."""
    return os.pipe()


class Service(ABC):
    name: str

    @abstractmethod
    def run(self) -> None:
        """Serve until SIGTERM. This runs in a child process."""

    def start(self) -> None:
        connections.close_all()
        self._stop_flag = shutdown.new_flag()
        context = multiprocessing.get_context("fork")
        self._process = context.Process(target=self._main, args=_lifeline(), name=self.name)
        self._process.start()

    def is_healthy(self) -> bool:
        return self._process.is_alive()

    def stop(self) -> None:
        # Only the leader gets SIGTERM: sent to its whole group, that hangs django-q2.
        self._stop_flag[0] = True
        self._process.terminate()
        self._process.join(GRACE_SECONDS)
        assert self._process.pid
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.join()

    def _main(self, lifeline: int, supervisors_end: int) -> None:
        os.setsid()
        os.close(supervisors_end)
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        shutdown.use(self._stop_flag)

        def watch() -> None:
            threading.Thread(target=_die_with_supervisor, args=[lifeline], daemon=True).start()

        watch()
        os.register_at_fork(after_in_child=watch)  # The leader may be killed as well.
        self.run()


def _die_with_supervisor(lifeline: int) -> None:
    os.read(lifeline, 1)
    shutdown.request()
    if os.getpid() == os.getpgrp():
        os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(ORPHAN_GRACE_SECONDS)
    os.killpg(0, signal.SIGKILL)


def supervise(services: Sequence[Service]) -> None:
    """Keep the services running until a signal comes, then stop them in the order given."""
    shutdown.request_on_signals()
    for service in services:
        service.start()
    try:
        while not shutdown.requested():
            _restart_unhealthy(services)
            time.sleep(0.2)
    finally:
        for service in services:
            service.stop()
        write_ahead_log.remove()


def _restart_unhealthy(services: Sequence[Service]) -> None:
    for service in services:
        if not service.is_healthy():
            logger.error("The %s has died or hung. Restarting it.", service.name)
            service.stop()
            time.sleep(1)
            service.start()
