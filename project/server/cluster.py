"""The django-q2 cluster as a supervised service."""

import multiprocessing
import threading
import time
from collections.abc import Callable
from ctypes import c_uint32
from multiprocessing.sharedctypes import RawValue
from typing import Any
from uuid import uuid4

from django.conf import settings
from django.utils.module_loading import import_string
from django_q import cluster
from django_q.signals import post_execute

from project.jobs.broker import POLL_SECONDS
from project.server import lifeline, shutdown
from project.server.supervisor import Service

STARTING_SECONDS = 60  # Each spawned process loads Django, which a virus scanner can make slow.


class Worker(Service):
    """A cluster can hang with all its processes alive, so its health is its last good tick."""

    name = "worker"
    function = f"{__name__}.run"
    grace_seconds = 5
    passed_settings = ["YOUTUBE_API_URL"]

    def arguments(self) -> tuple[Any, ...]:
        return (self._ticks,)

    def start(self) -> None:
        self._ticks, self._ticks_seen = RawValue(c_uint32), 0
        self._checked_at, self._silence = time.monotonic(), -float(STARTING_SECONDS)
        super().start()

    def is_healthy(self) -> bool:
        now = time.monotonic()
        # A long gap between checks means that the computer slept, and the cluster with it.
        self._silence += min(now - self._checked_at, POLL_SECONDS)
        self._checked_at = now
        if self._ticks.value != self._ticks_seen:
            self._ticks_seen, self._silence = self._ticks.value, 0
        allowed = max(3 * POLL_SECONDS, settings.QUEUE_LEASE_SECONDS)
        return super().is_healthy() and bool(self._silence < allowed)


def run(ticks: c_uint32) -> None:
    multiprocessing.set_start_method(settings.WORKER_START_METHOD, force=True)
    import_string(settings.POLLER)  # Forked processes share what is loaded here.
    Sentinel(ticks)


class Sentinel(cluster.Sentinel):  # type: ignore[misc]
    """django-q2's own would fork wherever it can, and start processes that outlive it."""

    def __init__(self, ticks: c_uint32) -> None:
        self._ticks = ticks
        super().__init__(_Shutdown(), threading.Event(), uuid4())

    def spawn_process(self, target: Callable[..., None], *args: Any) -> multiprocessing.Process:
        arguments = (f"{__name__}.count_ticks_during", self._ticks, target, *args)
        process = multiprocessing.Process(
            target=lifeline.current().join, args=arguments, daemon=True
        )
        if target is cluster.worker:
            process.timer = args[2]  # type: ignore[attr-defined]
            self.pool.append(process)
        process.start()
        return process


class _Shutdown:
    """Looks like the event that the sentinel waits for, and is set once a stop is requested."""

    def is_set(self) -> bool:
        return shutdown.requested()

    def wait(self, seconds: float) -> bool:
        time.sleep(0 if self.is_set() else seconds)
        return self.is_set()


def count_ticks_during(ticks: c_uint32, target: Callable[..., None], *arguments: Any) -> None:
    def count(task: dict[str, Any], **signal: Any) -> None:
        if task["func"] == settings.POLLER and task["success"]:
            ticks.value += 1

    post_execute.connect(count)
    target(*arguments)
