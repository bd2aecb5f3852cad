"""Keeps the rest of a walk through pages in the cache, as keys in order and no data of YouTube's.

An account has a few slots, which its walks overwrite, so it can take only so much room.
"""

import logging
import secrets
from array import array
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import Any, NamedTuple, Self

import zstandard
from django.core.cache import cache

logger = logging.getLogger(__name__)

SLOTS = 16
ENTRIES_PER_CHUNK = 25_000  # About 100 kB, which Redis takes well within its timeout.
KEPT_SECONDS = 3600


class Entry(NamedTuple):
    video_id: int
    snapshot_id: int
    change: int
    key: int


WIDTH = len(Entry._fields)


class Head(NamedTuple):
    size: int
    facts: Any


@dataclass(frozen=True)
class Walk:
    """It is found only by the account and the question that it was kept for."""

    user_id: int
    question: str
    number: int = 0  # Without one, nothing is kept.

    def keep(self, facts: object, entries: Iterable[Entry]) -> Self:
        """Return the walk under a new number, or without one if the cache is down."""
        walk = replace(self, number=1 + secrets.randbelow(10**15))
        numbers, size = chain.from_iterable(entries), 0
        with _doing_without():
            walk._put("head", (size, facts))  # If this fails, the entries need not be sorted.
            while chunk := array("q", islice(numbers, ENTRIES_PER_CHUNK * WIDTH)):
                walk._put(size // ENTRIES_PER_CHUNK, zstandard.compress(chunk.tobytes(), 1))
                size += len(chunk) // WIDTH
            walk._put("head", (size, facts))
            return walk
        return replace(self, number=0)

    def read(self, start: int, count: int) -> tuple[Head, list[Entry]] | None:
        """Return None if any of it has been lost."""
        indexes = _chunks(start, start + count)
        found = self._get(["head", *indexes]) if self.number else {}
        if "head" not in found:
            return None
        head = Head(*found["head"])
        needed = _chunks(start, min(start + count, head.size))
        if start >= head.size or not all(each in found for each in needed):
            return None
        numbers = array("q", b"".join(zstandard.decompress(found[each]) for each in needed))
        first = start % ENTRIES_PER_CHUNK * WIDTH
        places = range(first, len(numbers), WIDTH)[:count]
        return head, [Entry(*numbers[at : at + WIDTH]) for at in places]

    def forget(self, head: Head) -> None:
        """The database's cache would hold what has expired until it is full."""
        with _doing_without():
            cache.delete_many([self._name(each) for each in ("head", *_chunks(0, head.size))])

    def _put(self, part: str | int, value: object) -> None:
        cache.set(self._name(part), (self.question, self.number, value), KEPT_SECONDS)

    def _get(self, parts: list[str | int]) -> dict[str | int, Any]:
        names, found = {self._name(each): each for each in parts}, {}
        with _doing_without():
            found = cache.get_many(names)
        own = (self.question, self.number)
        return {names[name]: each[2] for name, each in found.items() if each[:2] == own}

    def _name(self, part: str | int) -> str:
        return f"walk:{self.user_id}:{self.number % SLOTS}:{part}"


def _chunks(start: int, end: int) -> range:
    return range(start // ENTRIES_PER_CHUNK, (end - 1) // ENTRIES_PER_CHUNK + 1)


@contextmanager
def _doing_without() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # The backends share no error class.
        logger.warning("A walk cannot use the cache, so its next page takes a scan: %s", error)
