"""What this process knows of the cache's health."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager

logger = logging.getLogger(__name__)

REST_SECONDS = 1


class CacheDown(Exception):
    pass


class Breaker:
    """Leaves a failed cache alone for a moment, so a page waits for one timeout and no more."""

    def __init__(self) -> None:
        self.rest_until = 0.0
        self.was_down = False
        # Stands for this process's latest lost delete, and for the latest one made good.
        self.lost = self.made_good = object()

    @property
    def is_resting(self) -> bool:
        return time.monotonic() < self.rest_until

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Turn any backend's errors into CacheDown."""
        try:
            yield
        except Exception as error:
            if not self.was_down:
                logger.warning("The cache is down, so reads go to the database: %s", error)
            self.was_down, self.rest_until = True, time.monotonic() + REST_SECONDS
            raise CacheDown from error
        self.was_down = False


breaker = Breaker()
