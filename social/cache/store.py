"""The calls to Django's cache. Each succeeds or raises CacheDown."""

import secrets
from typing import Any

from django.core.cache import cache

from social.cache import keys
from social.cache.outage import breaker

# The longest that a value can stay wrong if both of its deletes are lost.
EXPIRY_SECONDS = 300


def get_many(names: list[str]) -> dict[str, Any]:
    with breaker.watching():
        _make_good_lost_deletes()
        return cache.get_many(names)


def take_token(key: str) -> str:
    """The key's token, or a new one. If it is deleted at once, the new one matches nothing."""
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
    """This process will trust nothing that is in the cache now."""
    breaker.lost = object()


def _make_good_lost_deletes() -> None:
    if (lost := breaker.lost) is not breaker.made_good:
        cache.delete(keys.EVERYTHING)
        breaker.made_good = lost
