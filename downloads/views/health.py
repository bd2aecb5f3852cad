"""Answers /healthz in time, even while a check hangs: each runs on a thread of its own."""

import logging
import time
from collections.abc import Callable
from concurrent.futures import Future
from threading import Lock, Thread
from typing import NamedTuple

from django.contrib.auth.decorators import login_not_required
from django.core.cache import cache
from django.db import connection
from django.db.models import F
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.urls import reverse
from django.views.decorators.cache import never_cache

from downloads.models import QueueControl
from project.web.browsers import Handler

logger = logging.getLogger(__name__)

PATIENCE_SECONDS = 1.5
# An overdue check still gets this long, since what held it up may just have ended.
GRACE_SECONDS = 0.15
# A MySQL server that vanishes closes no connection, and its check must not wait for it for ever.
READ_TIMEOUT_SECONDS = 30

KEY, KEY_SECONDS = "healthz", 24 * 3600


class Run(NamedTuple):
    passed: Future[bool]
    deadline: float


class Probe:
    """A probe uses one thread and one connection, however often it is asked while it hangs."""

    def __init__(self, name: str, check: Callable[[], bool]) -> None:
        self.name, self.check = name, check
        self._lock = Lock()
        self._latest: Run | None = None

    def start(self) -> Run:
        """Return a new run, or the one that is still going."""
        with self._lock:
            if not self._latest or self._latest.passed.done():
                run = Run(Future(), time.monotonic() + PATIENCE_SECONDS)
                # A daemon, unlike an executor's thread, does not hold up the server's exit.
                Thread(target=self._run, args=[run], name=f"probe {self.name}", daemon=True).start()
                self._latest = run
            return self._latest

    def _run(self, run: Run) -> None:
        try:
            run.passed.set_result(self._check_on_own_connection())
        except Exception as error:
            logger.warning("The %s failed its health check: %s", self.name, error)
            run.passed.set_result(False)

    def _check_on_own_connection(self) -> bool:
        if connection.vendor == "mysql":
            options = connection.settings_dict["OPTIONS"] | {"read_timeout": READ_TIMEOUT_SECONDS}
            connection.settings_dict = connection.settings_dict | {"OPTIONS": options}
        try:
            return self.check()
        finally:
            connection.close()


def passing(probes: list[Probe]) -> dict[str, bool]:
    """Run the probes side by side. A probe that has not answered in time has failed."""
    runs = {probe.name: probe.start() for probe in probes}
    at_least_until = time.monotonic() + GRACE_SECONDS
    return {name: _passes(name, run, at_least_until) for name, run in runs.items()}


def _passes(name: str, run: Run, at_least_until: float) -> bool:
    try:
        return run.passed.result(max(run.deadline, at_least_until) - time.monotonic())
    except TimeoutError:
        logger.warning("The %s did not answer its health check in time.", name)
        return False


def _database_takes_writes() -> bool:
    """This update changes nothing, but needs the lock. A locked database may answer reads."""
    QueueControl.objects.filter(pk=1).update(last_tick=F("last_tick"))
    return True


def _cache_takes_writes() -> bool:
    return cache.get_or_set(KEY, "ok", KEY_SECONDS) == "ok" and cache.touch(KEY, KEY_SECONDS)


PROBES = [
    Probe("database", _database_takes_writes),
    Probe("cache", _cache_takes_writes),
    Probe("poller", lambda: QueueControl.current().poller_is_alive),
]


@login_not_required
@never_cache
def report(request: HttpRequest) -> JsonResponse:
    results = {name: "ok" if passed else "down" for name, passed in passing(PROBES).items()}
    return JsonResponse(results, status=503 if "down" in results.values() else 200)


def middleware(get_response: Handler) -> Handler:
    """Answer ahead of any middleware that would wait for the database to say who is asking."""

    def answer_first(request: HttpRequest) -> HttpResponse:
        is_check = request.method in ("GET", "HEAD") and request.path == reverse("healthz")
        return report(request) if is_check else get_response(request)

    return answer_first
