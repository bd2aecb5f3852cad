"""Reads and writes Django's cache. Each call to it succeeds or raises CacheDown."""

import logging
import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeVar, cast

from django.core.cache import cache
from django.db import transaction

from social.cache import keys

logger = logging.getLogger(__name__)

OPEN_SECONDS = 1

# The longest that a value can stay wrong if both of its deletes are lost.
EXPIRY_SECONDS = 300

T = TypeVar("T")


class CacheDown(Exception):
    pass


class Breaker:
    """Leaves a failed cache alone for a moment, so a page waits for one timeout and no more."""

    def __init__(self) -> None:
        self.open_until = 0.0
        self.was_down = False
        # Stands for this process's latest lost delete, and for the latest one repaired.
        self.lost = self.repaired = object()

    @property
    def is_open(self) -> bool:
        return time.monotonic() < self.open_until

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Turn any backend's errors into CacheDown."""
        try:
            yield
        except Exception as error:
            if not self.was_down:
                logger.warning("The cache is down, so reads go to the database: %s", error)
            self.was_down, self.open_until = True, time.monotonic() + OPEN_SECONDS
            raise CacheDown from error
        self.was_down = False


breaker = Breaker()


def get_many(names: list[str]) -> dict[str, Any]:
    with breaker.watching():
        _repair_lost_deletes()
        return cache.get_many(names)


def take_token(key: str) -> str:
    """Return the key's token, or a new one. A new one that is deleted at once matches nothing."""
    token = secrets.token_hex(8)
    with breaker.watching():
        if cache.add(key, token, None if key == keys.EVERYTHING else EXPIRY_SECONDS):
            return token
        return str(cache.get(key, token))


def put(name: str, value: object) -> None:
    with breaker.watching():
        cache.set(name, value, EXPIRY_SECONDS)


def delete(names: list[str]) -> None:
    with breaker.watching():
        cache.delete_many(names)


def note_lost_delete() -> None:
    """After a lost delete, this process trusts nothing that is in the cache now."""
    breaker.lost = object()


def _repair_lost_deletes() -> None:
    if (lost := breaker.lost) is not breaker.repaired:
        cache.delete(keys.EVERYTHING)
        breaker.repaired = lost


def read_through(key: str, load: Callable[[], T]) -> T:
    """Return the cached value, or else what `load` reads from SQL. A hit is one round trip."""
    # A transaction may see its own uncommitted writes, or an old snapshot.
    if breaker.is_open or not transaction.get_autocommit():
        return load()
    try:
        found = get_many([keys.EVERYTHING, key, keys.value_of(key)])
        stamp = _stamp(key, found)
    except CacheDown:
        return load()
    stored_stamp, value = found.get(keys.value_of(key), (None, None))
    return cast(T, value) if stored_stamp == stamp else _fill(key, stamp, load)


def _stamp(key: str, found: dict[str, Any]) -> list[str]:
    """Take the tokens before SQL is read. Any later write deletes one, and none ever returns."""
    return [found.get(name) or take_token(name) for name in (keys.EVERYTHING, key)]


def _fill(key: str, stamp: list[str], load: Callable[[], T]) -> T:
    value = load()
    with suppress(CacheDown):
        put(keys.value_of(key), (stamp, value))
    return value
