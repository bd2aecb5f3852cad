"""Which comments of a block pass a test, as a number with one byte for each: 1 or 0.

So `&`, `|` and `~` combine tests, and no loop over comments is written in Python.
"""

from collections.abc import Iterable
from itertools import compress
from typing import TypeVar

T = TypeVar("T")
Mask = int

ALL: Mask = -1  # Of a block of any length. Narrow it with `first` before it is read.


def of(results: Iterable[int]) -> Mask:
    return int.from_bytes(bytes(results), "little")


def first(count: int) -> Mask:
    return of(b"\1" * count)


def pick(values: Iterable[T], mask: Mask) -> Iterable[T]:
    return compress(values, mask.to_bytes((mask.bit_length() + 7) // 8, "little"))


def at(places: Iterable[int]) -> Mask:
    return sum(1 << 8 * place for place in places)
