"""Runs services in fresh processes, restarts them, and leaves none behind. Nothing is forked."""

import logging
import multiprocessing
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import psutil
from django.conf import settings
from django.core.management import CommandError

from project.server import lifeline, shutdown
from project.server.fresh import spawn

logger = logging.getLogger(__name__)

CHECK_SECONDS = 0.2
EXIT_SECONDS = 1  # Past its grace, a process ends itself. One that is frozen cannot.


class Service:
    """A function in a process of its own, with whatever processes that starts."""

    name: str
    function: str
    grace_seconds: float = 0  # How long it may take to wind up.
    passed_settings: Sequence[str] = ()

    def arguments(self) -> tuple[Any, ...]:
        return ()

    def start(self) -> None:
        self._pipe, theirs = multiprocessing.Pipe()
        passed = {name: getattr(settings, name) for name in self.passed_settings}
        line = lifeline.Lifeline(theirs, self.grace_seconds, passed)
        try:
            self._leader = spawn(line.lead, self.function, *self.arguments())
        except OSError as error:
            raise CommandError(f"The {self.name} cannot be started: {error}") from error
        finally:
            theirs.close()
        self._members: set[psutil.Process] = set()
        self.has_finished = False

    def is_healthy(self) -> bool:
        self._listen()
        return self._leader.is_alive()

    def stop(self) -> None:
        self._listen()
        self._pipe.close()
        self._leader.join(self.grace_seconds + EXIT_SECONDS)
        left = self._members | lifeline.descendants_of(self._members)
        self._leader.kill()  # First, or it would replace the others.
        lifeline.kill(left)
        self._leader.join()

    def _listen(self) -> None:
        """Each process reports itself, because an orphan can no longer be found in the tree."""
        with suppress(EOFError, OSError):
            while self._pipe.poll():
                if (message := self._pipe.recv()) == lifeline.FINISHED:
                    self.has_finished = True
                    continue
                self._members = set(filter(psutil.Process.is_running, self._members))
                with suppress(psutil.Error):
                    self._members.add(psutil.Process(message))


def supervise(services: Sequence[Service]) -> None:
    """Run the services until a signal comes or one has finished. They stop in the order given."""
    started = []
    try:
        for service in services:
            service.start()
            started.append(service)
        while not (shutdown.requested() or any(each.has_finished for each in services)):
            _restart_unhealthy(services)
            time.sleep(CHECK_SECONDS)
    finally:
        for service in started:
            service.stop()


def _restart_unhealthy(services: Sequence[Service]) -> None:
    for service in services:
        if not (service.is_healthy() or shutdown.requested()):
            logger.error("The %s has died or hung. Restarting it.", service.name)
            service.stop()
            time.sleep(1)
            service.start()
