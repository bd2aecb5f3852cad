"""Counts the units that a client spends, and holds requests back that are not yet allowed."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from .errors import BadKey, Closed, OverBudget, QuotaExceeded, Unreachable

# Any other request costs a unit, even if it fails.
FREE = (BadKey, Closed, QuotaExceeded, Unreachable)


class Budget:
    """Safe to share between threads. It has no limit until `allow` sets one."""

    def __init__(self) -> None:
        self.spent = 0
        self._under_way = 0
        self._limit = float("inf")
        self._refusal: type[Exception] | None = None
        self._changed = threading.Condition()

    def allow(self, limit: float, *, final: bool) -> None:
        """Past `limit` units in all, requests wait for more. If it is final, they are refused."""
        self._set(limit, OverBudget if final else None)

    def close(self) -> None:
        self._set(0, Closed)

    @contextmanager
    def request(self) -> Iterator[None]:
        self._wait_for_room()
        cost = 1
        try:
            yield
        except FREE:
            cost = 0
            raise
        finally:
            with self._changed:
                self._under_way -= 1
                self.spent += cost
                self._changed.notify_all()

    def _wait_for_room(self) -> None:
        with self._changed:
            while self.spent + self._under_way >= self._limit:
                if self._refusal:
                    raise self._refusal
                self._changed.wait()
            self._under_way += 1

    def _set(self, limit: float, refusal: type[Exception] | None) -> None:
        with self._changed:
            self._limit, self._refusal = limit, refusal
            self._changed.notify_all()
