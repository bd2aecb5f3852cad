"""The queue's control row: locking it, reading it, and waking a worker."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from typing import NamedTuple

from django.conf import settings
from django.db import Error, connection, transaction

from downloads import clock
from downloads.models import QueueControl
from downloads.queue import future_times
from project import jobs
from project.database.bulk import upsert

LEAST_IDLE_SECONDS = 5
CLOCK_NOTED_EVERY = timedelta(minutes=1)


class State(NamedTuple):
    control: QueueControl
    now: datetime


@contextmanager
def locked() -> Iterator[State]:
    """Open a transaction that has the queue to itself. One lock has no order to get wrong."""
    with _ended_if_idle(), transaction.atomic():
        state = State(_lock_control(), clock.now())
        _note_clock(state)
        yield state


def peek() -> State:
    """Read the queue's state without the lock, so it may change at any moment."""
    return State(QueueControl.current(), clock.now())


def _lock_control() -> QueueControl:
    rows = QueueControl.objects.select_for_update()
    with suppress(QueueControl.DoesNotExist):
        return rows.get(pk=1)
    # On MySQL, rivals whose plain inserts fail keep a shared lock each, and then deadlock.
    upsert(QueueControl, [QueueControl(pk=1)], "last_tick")
    return rows.get(pk=1)


def _note_clock(state: State) -> None:
    control, noted = state.control, state.control.clock_at
    if noted and abs(state.now - noted) < CLOCK_NOTED_EVERY:
        return
    if noted and noted > state.now:
        future_times.correct(state.now)
        control.refresh_from_db()
    control.clock_at = state.now
    control.save(update_fields=["clock_at"])


@contextmanager
def _ended_if_idle() -> Iterator[None]:
    """A host that freezes or drops off the network would otherwise keep the lock for hours."""
    if connection.vendor != "mysql" or connection.in_atomic_block:
        yield
        return
    # Half a lease, so that the other workers can still renew theirs.
    seconds = max(int(settings.QUEUE_LEASE_SECONDS / 2), LEAST_IDLE_SECONDS)
    _execute(f"SET SESSION wait_timeout = {seconds}")
    try:
        yield
    finally:
        if connection.connection:
            with suppress(Error):
                _execute("SET SESSION wait_timeout = DEFAULT")


def _execute(statement: str) -> None:
    with connection.cursor() as cursor:
        cursor.execute(statement)


# Writing a large file is not cut into slices, so the job gets time beyond its slice.
WRITING_SECONDS = 3600


def wake() -> None:
    """Tell a worker to look for work. The task table is the truth: a repeat or loss is harmless."""
    timeout = int(settings.QUEUE_SLICE_SECONDS) + WRITING_SECONDS
    jobs.enqueue("downloads.jobs.look_for_work", timeout=timeout)
