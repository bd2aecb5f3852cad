"""A slice's use of the API: its connection, its limits and its bill."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Self, TypeVar

from django.db.models import F

from downloads import clock
from downloads.models import Snapshot
from downloads.queue import api, pauses, quota
from downloads.queue.lease import Lease
from downloads.queue.lock import Queue, locked
from downloads.youtube.background import in_background, wait_for

T = TypeVar("T")


class ApiUse:
    def __init__(self, lease: Lease[Any], snapshot: Snapshot | None = None) -> None:
        self.lease = lease
        self.snapshot = snapshot
        self.client = api.connect()
        self._billed = 0
        self._limit = quota.allowance(lease.work.user_id, clock.now())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exc_info: object) -> None:
        self.client.close()
        if unbilled := self.client.units - self._billed:
            with locked() as queue:
                if self.lease.is_held(queue.now):
                    self._bill(unbilled, queue)

    def should_wind_up(self) -> bool:
        return self.lease.should_wind_up() or self.client.units >= self._limit

    def call(self, request: Callable[..., T], *arguments: object) -> T:
        """Make a request that a cancel need not wait for."""
        future = in_background(request, *arguments)
        wait_for([future], self.lease.check)
        return future.result()

    @contextmanager
    def checkpoint(self) -> Iterator[Queue]:
        """A fenced transaction that also records the units spent so far."""
        with self.lease.fenced() as queue:
            yield queue
            units = self.client.units
            self._bill(units - self._billed, queue)
        self._billed = units
        if queue.control.paused_by_staff or pauses.fetch_pause(queue):
            self._limit = 0
        else:
            self._limit = units + quota.allowance(self.lease.work.user_id, queue.now)

    def _bill(self, units: int, queue: Queue) -> None:
        if units:
            quota.record(self.lease.work.user_id, units, queue.now)
            if self.snapshot:
                Snapshot.objects.filter(pk=self.snapshot.pk).update(units=F("units") + units)
