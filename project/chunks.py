"""`itertools.batched`, which Python 3.11 lacks."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

VALUES_PER_QUERY = 900  # Older versions of SQLite take 999 at most.

T = TypeVar("T")


def in_chunks(items: Sequence[T], size: int = VALUES_PER_QUERY) -> Iterator[list[T]]:
    return (list(items[start : start + size]) for start in range(0, len(items), size))
