"""Keeps a scheduled job from running beside itself, whoever starts it and on whichever host."""

import logging
import secrets
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from functools import wraps
from typing import Any, Protocol

from django.conf import settings
from django.db import Error, OperationalError, connection
from django.db.models import Q
from django.db.models.functions import Now

from project.models import JobLease

logger = logging.getLogger(__name__)

WAIT_SECONDS = 0.2

Counts = dict[str, int]


class ExclusiveJob(Protocol):
    def __call__(self, *, dry_run: bool = False, wait: bool = False) -> Counts: ...


class LeaseLapsed(OperationalError):
    """This run was frozen or cut off for so long that another may have begun."""


def exclusive(job: Callable[..., Counts]) -> ExclusiveJob:
    """A call during another run does nothing and counts nothing. With `wait`, it goes next."""

    @wraps(job)
    def run(*, dry_run: bool = False, wait: bool = False) -> Counts:
        if dry_run:
            return job(dry_run=True)
        lease = _Lease(job.__name__)
        while not lease.take():
            if not wait:
                return {}
            time.sleep(WAIT_SECONDS)
        with lease.kept():
            return job(dry_run=False)

    return run


class _Lease:
    def __init__(self, name: str) -> None:
        JobLease.objects.get_or_create(name=name)
        self._name = name
        self._holder = secrets.token_hex(16)
        self._seconds = settings.QUEUE_LEASE_SECONDS
        self._over = threading.Event()

    def take(self) -> bool:
        """A lease that was renewed in the future is from before the clock was put back."""
        span = timedelta(seconds=self._seconds)
        lapsed = Q(renewed_at__lt=_UtcNow() - span) | Q(renewed_at__gt=_UtcNow() + span)
        return self._hold_if(Q(holder="") | lapsed)

    @contextmanager
    def kept(self) -> Iterator[None]:
        keeper = threading.Thread(target=self._keep, daemon=True)
        keeper.start()
        try:
            with connection.execute_wrapper(self._fence):
                yield
        finally:
            self._over.set()
            keeper.join()
            if self._has_lapsed():
                connection.close()  # The fence may have kept the job from resetting it.
            with suppress(Error):  # Then it lapses.
                JobLease.objects.filter(name=self._name, holder=self._holder).update(holder="")

    def _hold_if(self, condition: Q) -> bool:
        began = time.monotonic()
        row = JobLease.objects.filter(condition, name=self._name)
        if held := bool(row.update(holder=self._holder, renewed_at=_UtcNow())):
            self._ends = began + self._seconds
        return held

    def _has_lapsed(self) -> bool:
        return time.monotonic() >= self._ends

    def _fence(self, execute: Callable[..., Any], *query: Any) -> Any:
        if self._has_lapsed():
            raise LeaseLapsed(f"{self._name} lost its lease. The next run goes on from here.")
        return execute(*query)

    def _keep(self) -> None:
        while not self._over.wait(self._seconds / 4):
            try:
                self._hold_if(Q(holder=self._holder))
            except Error as error:
                logger.warning("Could not renew the lease on %s: %s", self._name, error)
            finally:
                connection.close()


class _UtcNow(Now):
    """The database's clock, since hosts' clocks differ."""

    def as_mysql(self, compiler: Any, connection: Any, **extra: Any) -> Any:
        return self.as_sql(compiler, connection, template="UTC_TIMESTAMP(6)", **extra)
