"""The django-q2 cluster as a supervised service."""

import time
from multiprocessing.sharedctypes import RawValue
from typing import Any

from django.conf import settings
from django.utils.module_loading import import_string
from django_q.cluster import Cluster
from django_q.signals import post_execute

from project.jobs.broker import POLL_SECONDS
from project.server.supervisor import Service


class Worker(Service):
    """A cluster can hang with all its processes alive, so its health is its last good tick."""

    name = "worker"

    def start(self) -> None:
        self.last_tick = RawValue("d", time.monotonic())
        super().start()

    def run(self) -> None:
        import_string(settings.POLLER)  # Loaded once here, not in each forked process.
        post_execute.connect(self._note_tick)
        cluster = Cluster()
        cluster.start()
        while cluster.sentinel.is_alive():
            time.sleep(0.1)

    def is_healthy(self) -> bool:
        silence = time.monotonic() - self.last_tick.value
        allowed = max(3 * POLL_SECONDS, settings.QUEUE_LEASE_SECONDS)
        return super().is_healthy() and bool(silence < allowed)

    def _note_tick(self, task: dict[str, Any], **kwargs: Any) -> None:
        if task["func"] == settings.POLLER and task["success"]:
            self.last_tick.value = time.monotonic()
