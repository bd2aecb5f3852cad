"""A worker's claim on a task or a batch: its fence, and the ways in which it ends."""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from typing import Any, Generic, Self, TypeVar

from django.conf import settings
from django.db import Error, connection, transaction
from django.db.models import QuerySet

from downloads import clock
from downloads.models import Batch, DownloadTask, Excerpt, FetchPause, Snapshot, Status, Work
from downloads.queue import pauses, transitions, turns
from downloads.queue.control import State, locked
from downloads.reasons import Reason
from project.database import write_ahead_log
from project.server import shutdown

logger = logging.getLogger(__name__)

WATCH_SECONDS = 0.5
WIND_UP_SECONDS = 2

W = TypeVar("W", bound=Work)


class Interrupted(Exception):
    """The slice must stop at once: the work is no longer ours, or the process is ending."""


class Lease(Generic[W]):
    """One slot, and the work in it: what was claimed first, and tasks of the same batch.

    While it is entered, a thread renews it and watches for a cancel.
    """

    def __init__(self, work: W) -> None:
        self.work = work
        self.works = [work]  # Not yet released. It is replaced, never changed: a thread reads it.
        self._lost: set[tuple[int, int]] = set()  # Keys and attempts.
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

    def should_wind_up(self) -> bool:
        spent = time.monotonic() - self._began
        return shutdown.requested() or spent >= settings.QUEUE_SLICE_SECONDS

    def check(self) -> None:
        """Raise Interrupted if the slice must stop. It makes no query, so call it often."""
        now = time.monotonic()
        if shutdown.requested():
            self._give_up_at = min(self._give_up_at, now + WIND_UP_SECONDS)
        lapsed = now - self._renewed >= settings.QUEUE_LEASE_SECONDS
        if not any(map(self.holds, self.works)) or lapsed or now >= self._give_up_at:
            raise Interrupted

    def holds(self, work: Work) -> bool:
        """Whether it was still ours, and still the same, at the last look."""
        return (work.pk, work.attempt) not in self._lost

    @contextmanager
    def fenced(self) -> Iterator[State]:
        """A transaction that happens only while some work is ours. Inside it, `holds` is exact."""
        write_ahead_log.before_writing(self.check)
        with locked() as state:
            if not self._look(state.now):
                raise Interrupted
            yield state

    def claim_more(
        self: "Lease[DownloadTask]",
        batch_id: int,
        state: State,
        count: int,
        *,
        may_fetch: bool,
        is_first: bool,
    ) -> list[DownloadTask]:
        """Call it inside the fence. After the first time, it gives way to whoever is next."""
        if not (turns.takes_company(self.work) if is_first else turns.is_turn_of(batch_id, state)):
            return []
        tasks = turns.claim_beside(self.work, batch_id, state, count, may_fetch=may_fetch)
        transaction.on_commit(lambda: setattr(self, "works", [*self.works, *tasks]))
        return tasks

    def note_progress(self, work: Work) -> None:
        """Call it inside the fence."""
        if work.failures:
            work.failures = 0
            work.save(update_fields=["failures"])

    def succeed_unwritten(self, state: State, results: Mapping[DownloadTask, Excerpt]) -> None:
        """Inside the fence, end tasks whose files are written on demand."""
        ours = {task: excerpt for task, excerpt in results.items() if self.holds(task)}
        self._free(list(ours), state.now)
        for task, excerpt in ours.items():
            transitions.succeed(task, state.now, "", [excerpt], excerpt.shortfall)

    def fail_missing(self: "Lease[Batch]", state: State, missing: Sequence[Snapshot]) -> None:
        """Inside the fence, end the batch's waiting tasks whose videos YouTube does not know."""
        unbegun = [each.pk for each in missing if not each.has_begun]
        tasks = self.work.tasks.filter(snapshot__in=unbegun, status=Status.WAITING)
        transitions.fail(tasks, state.now, Reason.VIDEO_NOT_FOUND)

    def succeed(self, work: Work, file: str, excerpts: list[Excerpt], shortfall: str) -> bool:
        """Return whether the file was accepted."""
        return self._release(
            [work],
            lambda row, state: transitions.succeed(row, state.now, file, excerpts, shortfall),
        )

    def hand_back(self, *works: Work) -> None:
        self._release(works, lambda row, state: transitions.hand_back(row))

    def fail(self, work: Work, reason: str, error: str = "") -> None:
        self._release([work], lambda row, state: transitions.fail(row, state.now, reason, error))

    def set_back(self, work: Work, error: str) -> None:
        self._release([work], lambda row, state: transitions.set_back(row, state.now, error))

    def pause(self, work: Work, cause: FetchPause, error: str) -> None:
        """In the transaction that frees the slot, since a full disk may have room for only one."""

        def wait(row: Work, state: State) -> None:
            if cause == FetchPause.DISK:
                transitions.wait_for_room(row, state.now)
            else:
                transitions.hand_back(row)
            pauses.pause_fetching(state, cause, error)

        self._release([work], wait)

    def is_held(self, now: datetime) -> bool:
        """True until it lapses or all is released, even after a cancel."""
        return self._rows(self.works, now).exists()

    def _release(self, works: Sequence[Work], outcome: Callable[[Work, State], None]) -> bool:
        """Return whether all of them were still ours. Only such work gets the outcome."""
        if not works:
            return True
        with locked() as state:
            self._look(state.now)
            were_ours = all(map(self.holds, works))
            rows = list(self._rows(works, state.now))
            self._free(works, state.now)
            for row in rows:
                if self.holds(row):
                    outcome(row, state)
                elif row.status == Status.DOING:
                    transitions.hand_back(row)
        return were_ours

    def _free(self, works: Sequence[Work], now: datetime) -> None:
        self._rows(works, now).update(lease_until=None)

        def forget() -> None:
            self.works = [each for each in self.works if not any(each is gone for gone in works)]

        transaction.on_commit(forget)

    def _rows(self, works: Sequence[Work], now: datetime) -> QuerySet[Any]:
        rows: QuerySet[Any] = type(self.work)._default_manager.all()
        keys = [each.pk for each in works]
        return rows.filter(pk__in=keys, slot=self.work.slot, lease_until__gt=now)

    def _look(self, now: datetime) -> bool:
        """Note which work is no longer ours. Return whether any still is."""
        works = self.works
        running = self._rows(works, now).filter(status=Status.DOING)
        current = list(running.values_list("pk", "attempt", "task_conditions"))
        for work in works:
            if (work.pk, work.attempt, work.task_conditions) not in current:
                self._lost.add((work.pk, work.attempt))
        return any(map(self.holds, works))

    def _keep(self) -> None:
        pause = min(WATCH_SECONDS, settings.QUEUE_LEASE_SECONDS / 4)
        try:
            while not self._over.wait(pause):
                self._watch()
        finally:
            connection.close()

    def _watch(self) -> None:
        try:
            is_due = time.monotonic() - self._renewed > settings.QUEUE_LEASE_SECONDS / 4
            if self._look(clock.now()) and is_due:
                self._renew()
        except Error as error:
            logger.warning("Could not renew the lease on %s: %s", self.work, error)
            connection.close()

    def _renew(self) -> None:
        began = time.monotonic()
        with locked() as state:
            in_slot = self._rows(self.works, state.now)
            if in_slot.update(lease_until=transitions.lease_end(state.now)):
                self._renewed = began
