"""A worker's claim on a task or a batch: its fence, and the ways in which it ends."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any, Generic, Self, TypeVar

from django.conf import settings
from django.db import Error, connection
from django.db.models import QuerySet

from downloads import clock
from downloads.models import Excerpt, FetchPause, Status, Work
from downloads.queue import pauses, transitions
from downloads.queue.control import State, locked
from project.database import write_ahead_log
from project.server import shutdown

logger = logging.getLogger(__name__)

WATCH_SECONDS = 0.5
WIND_UP_SECONDS = 2

W = TypeVar("W", bound=Work)


class Interrupted(Exception):
    """The slice must stop at once: the work is no longer ours, or the process is ending."""


class Lease(Generic[W]):
    """While it is entered, a thread renews it and watches for a cancel."""

    def __init__(self, work: W) -> None:
        self.work = work
        self._began = self._renewed = time.monotonic()
        self._give_up_at = float("inf")
        self._over = threading.Event()
        self._keeper = threading.Thread(target=self._keep, daemon=True)

    def __enter__(self) -> Self:
        self._keeper.start()
        return self

    def __exit__(self, *exc_info: object) -> None:
        self._over.set()
        self._keeper.join(WATCH_SECONDS)  # It may be renewing, with the queue locked.

    @property
    def is_last_attempt(self) -> bool:
        return self.work.failures >= transitions.MOST_FAILURES - 1

    def should_wind_up(self) -> bool:
        spent = time.monotonic() - self._began
        return shutdown.requested() or spent >= settings.QUEUE_SLICE_SECONDS

    def check(self) -> None:
        """Raise Interrupted if the slice must stop. It makes no query, so call it often."""
        now = time.monotonic()
        if shutdown.requested():
            self._give_up_at = min(self._give_up_at, now + WIND_UP_SECONDS)
        lapsed = now - self._renewed >= settings.QUEUE_LEASE_SECONDS
        if self._over.is_set() or lapsed or now >= self._give_up_at:
            raise Interrupted

    @contextmanager
    def fenced(self) -> Iterator[State]:
        """A transaction that happens only if the work is still ours, and still the same."""
        write_ahead_log.before_writing(self.check)
        with locked() as state:
            if not self._is_ours(state.now):
                raise Interrupted
            yield state

    def note_progress(self) -> None:
        """Call it inside the fence."""
        if self.work.failures:
            self.work.failures = 0
            self.work.save(update_fields=["failures"])

    def hand_back(self) -> None:
        self._release(lambda work, state: transitions.hand_back(work))

    def succeed(self, file: str, excerpts: list[Excerpt], shortfall: str) -> bool:
        """Return whether the file was accepted."""
        return self._release(
            lambda work, state: transitions.succeed(work, state.now, file, excerpts, shortfall)
        )

    def fail(self, reason: str, error: str = "") -> None:
        self._release(lambda work, state: transitions.fail(work, state.now, reason, error))

    def set_back(self, error: str) -> None:
        self._release(lambda work, state: transitions.set_back(work, state.now, error))

    def pause(self, cause: FetchPause, error: str) -> None:
        """In the transaction that frees the slot, since a full disk may have room for only one."""

        def wait(work: Work, state: State) -> None:
            if cause == FetchPause.DISK:
                transitions.wait_for_room(work, state.now)
            else:
                transitions.hand_back(work)
            pauses.pause_fetching(state, cause, error)

        self._release(wait)

    def is_held(self, now: datetime) -> bool:
        """True until it lapses or is released, even after a cancel."""
        return self._held(now).exists()

    def _release(self, outcome: Callable[[Work, State], None]) -> bool:
        """Free the slot. Return whether the work was still ours, and so got its outcome."""
        with locked() as state:
            ours = self._is_ours(state.now)
            if work := self._held(state.now).first():
                self._held(state.now).update(lease_until=None)
                if ours:
                    outcome(work, state)
                elif work.status == Status.DOING:
                    transitions.hand_back(work)
        return ours

    def _held(self, now: datetime) -> QuerySet[Any]:
        works: QuerySet[Any] = type(self.work)._default_manager.all()
        return works.filter(pk=self.work.pk, attempt=self.work.attempt, lease_until__gt=now)

    def _is_ours(self, now: datetime) -> bool:
        current = self._held(now).values_list("status", "task_conditions")
        return list(current) == [(Status.DOING, self.work.task_conditions)]

    def _keep(self) -> None:
        pause = min(WATCH_SECONDS, settings.QUEUE_LEASE_SECONDS / 4)
        try:
            while not self._over.wait(pause):
                self._watch()
        finally:
            connection.close()

    def _watch(self) -> None:
        try:
            if not self._is_ours(clock.now()):
                self._over.set()
            elif time.monotonic() - self._renewed > settings.QUEUE_LEASE_SECONDS / 4:
                self._renew()
        except Error as error:
            logger.warning("Could not renew the lease on %s: %s", self.work, error)
            connection.close()

    def _renew(self) -> None:
        began = time.monotonic()
        with locked() as state:
            if self._held(state.now).update(lease_until=transitions.lease_end(state.now)):
                self._renewed = began
