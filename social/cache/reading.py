from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

from django.db import transaction

from social.cache import keys, store
from social.cache.outage import CacheDown, breaker

T = TypeVar("T")


def read_through(key: str, load: Callable[[], T]) -> T:
    """The cached value, or else what `load` reads from SQL. A hit is one round trip."""
    # A transaction may see its own uncommitted writes, or an old snapshot.
    if breaker.is_resting or not transaction.get_autocommit():
        return load()
    try:
        found = store.get_many([keys.EVERYTHING, key, keys.value_of(key)])
        stamp = _stamp(key, found)
    except CacheDown:
        return load()
    stored_stamp, value = found.get(keys.value_of(key), (None, None))
    return cast(T, value) if stored_stamp == stamp else _fill(key, stamp, load)


def _stamp(key: str, found: dict[str, Any]) -> list[str]:
    """Taken before SQL is read. Any later write deletes a token, and no token ever returns."""
    return [found.get(name) or store.take_token(name) for name in (keys.EVERYTHING, key)]


def _fill(key: str, stamp: list[str], load: Callable[[], T]) -> T:
    value = load()
    with suppress(CacheDown):
        store.put(keys.value_of(key), (stamp, value))
    return value
