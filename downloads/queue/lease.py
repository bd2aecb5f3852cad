"""A worker's claim on a task: its fence, and the ways in which it ends."""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from typing import Self

from django.conf import settings
from django.db import Error, connection, transaction
from django.db.models import QuerySet

from downloads import clock
from downloads.models import DownloadTask, Excerpt, FetchPause, Snapshot, Status
from downloads.queue import pauses, transitions, turns
from downloads.queue.control import State, locked
from downloads.reasons import Reason
from project.database import write_ahead_log
from project.server import shutdown

logger = logging.getLogger(__name__)

WATCH_SECONDS = 0.5
WIND_UP_SECONDS = 2


class Interrupted(Exception):
    """The slice must stop at once: the task is no longer ours, or the process is ending."""


class Lease:
    """One slot, and the tasks in it: the one that was claimed first, and others of the same batch.

    While it is entered, a thread renews it and watches for a cancel.
    """

    def __init__(self, task: DownloadTask) -> None:
        self.task = task
        self.tasks = [task]  # Not yet released. It is replaced, never changed: a thread reads it.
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
        if not any(map(self.holds, self.tasks)) or lapsed or now >= self._give_up_at:
            raise Interrupted

    def holds(self, task: DownloadTask) -> bool:
        """Return whether the task was still ours, and unchanged, at the last look."""
        return (task.pk, task.attempt) not in self._lost

    @contextmanager
    def fenced(self) -> Iterator[State]:
        """Open a transaction only while some task is ours. Inside it, `holds` is exact."""
        write_ahead_log.before_writing(self.check)
        with locked() as state:
            if not self._look(state.now):
                raise Interrupted
            yield state

    def claim_more(
        self, state: State, count: int, *, may_fetch: bool, is_first: bool
    ) -> list[DownloadTask]:
        """Call this inside the fence. After the first time, it claims only on the batch's turn."""
        if not (turns.may_share_slot(self.task) if is_first else self._is_batchs_turn(state)):
            return []
        more = turns.claim_beside(self.task, state, count, may_fetch=may_fetch)
        transaction.on_commit(lambda: setattr(self, "tasks", [*self.tasks, *more]))
        return more

    def _is_batchs_turn(self, state: State) -> bool:
        following = turns.next_up(state)
        return bool(following and following.batch_id == self.task.batch_id)

    def note_progress(self, task: DownloadTask) -> None:
        """Call it inside the fence."""
        if task.failures:
            task.failures = 0
            task.save(update_fields=["failures"])

    def succeed_unwritten(self, state: State, results: Mapping[DownloadTask, Excerpt]) -> None:
        """Inside the fence, end tasks whose files are written on demand."""
        ours = {task: excerpt for task, excerpt in results.items() if self.holds(task)}
        self._free(list(ours), state.now)
        transitions.succeed_unwritten(ours, state.now)

    def fail_missing(self, state: State, missing: Sequence[Snapshot]) -> None:
        """Inside the fence, end the batch's waiting tasks whose videos YouTube does not know."""
        unbegun = [each.pk for each in missing if not each.has_begun]
        waiting = self.task.tasks.filter(snapshot__in=unbegun, status=Status.WAITING)
        transitions.fail(waiting, state.now, Reason.VIDEO_NOT_FOUND)

    def succeed(
        self, task: DownloadTask, file: str, excerpts: list[Excerpt], shortfall: str
    ) -> bool:
        """Return whether the file was accepted."""
        return self._release(
            [task],
            lambda row, state: transitions.succeed(row, state.now, file, excerpts, shortfall),
        )

    def hand_back(self, *tasks: DownloadTask) -> None:
        self._release(tasks, lambda row, state: transitions.hand_back(row))

    def fail(self, task: DownloadTask, reason: str, error: str = "") -> None:
        self._release([task], lambda row, state: transitions.fail(row, state.now, reason, error))

    def set_back(self, task: DownloadTask, error: str) -> None:
        self._release([task], lambda row, state: transitions.set_back(row, state.now, error))

    def pause(self, task: DownloadTask, cause: FetchPause, error: str) -> None:
        """One transaction pauses and frees the slot, as a full disk may have room for no more."""

        def wait(row: DownloadTask, state: State) -> None:
            if cause == FetchPause.DISK:
                transitions.wait_for_room(row, state.now)
            else:
                transitions.hand_back(row)
            pauses.pause_fetching(state, cause, error)

        self._release([task], wait)

    def wait_for_searches(self, task: DownloadTask) -> None:
        def wait(row: DownloadTask, state: State) -> None:
            transitions.wait_for_searches(row, pauses.searches_return(row, state.now))

        self._release([task], wait)

    def is_held(self, now: datetime) -> bool:
        """A lease is held until it lapses or all its tasks are released, even after a cancel."""
        return self._rows(self.tasks, now).exists()

    def _release(
        self, tasks: Sequence[DownloadTask], outcome: Callable[[DownloadTask, State], None]
    ) -> bool:
        """Return whether all of them were still ours. Only those get the outcome."""
        if not tasks:
            return True
        with locked() as state:
            self._look(state.now)
            were_ours = all(map(self.holds, tasks))
            rows = list(self._rows(tasks, state.now))
            self._free(tasks, state.now)
            for row in rows:
                if self.holds(row):
                    outcome(row, state)
                elif row.status == Status.DOING:
                    transitions.hand_back(row)
        return were_ours

    def _free(self, tasks: Sequence[DownloadTask], now: datetime) -> None:
        self._rows(tasks, now).update(lease_until=None)

        def forget() -> None:
            self.tasks = [each for each in self.tasks if not any(each is gone for gone in tasks)]

        transaction.on_commit(forget)

    def _rows(self, tasks: Sequence[DownloadTask], now: datetime) -> QuerySet[DownloadTask]:
        keys = [each.pk for each in tasks]
        return DownloadTask.objects.filter(pk__in=keys, slot=self.task.slot, lease_until__gt=now)

    def _look(self, now: datetime) -> bool:
        """Note which tasks are no longer ours. Return whether any still is."""
        tasks = self.tasks
        running = self._rows(tasks, now).filter(status=Status.DOING)
        current = list(running.values_list("pk", "attempt", "task_conditions"))
        for task in tasks:
            if (task.pk, task.attempt, task.task_conditions) not in current:
                self._lost.add((task.pk, task.attempt))
        return any(map(self.holds, tasks))

    def _keep(self) -> None:
        pause = min(WATCH_SECONDS, settings.QUEUE_LEASE_SECONDS / 4)
        try:
            while not self._over.wait(pause):
                self._look_and_renew()
        finally:
            connection.close()

    def _look_and_renew(self) -> None:
        try:
            is_due = time.monotonic() - self._renewed > settings.QUEUE_LEASE_SECONDS / 4
            if self._look(clock.now()) and is_due:
                self._renew()
        except Error as error:
            logger.warning("Could not renew the lease on %s: %s", self.task, error)
            connection.close()

    def _renew(self) -> None:
        began = time.monotonic()
        with locked() as state:
            in_slot = self._rows(self.tasks, state.now)
            if in_slot.update(lease_until=transitions.lease_end(state.now)):
                self._renewed = began
