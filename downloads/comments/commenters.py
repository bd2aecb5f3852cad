"""Who has commented in some snapshots, by name. It is small enough to keep between pages."""

from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache, partial

from downloads.comments.stored_blocks import blocks_of
from downloads.models import Snapshot

LONGEST_NAME = 100
BEGINNING = 3  # Characters.
BUCKETS = 256
DOWNLOADS_REMEMBERED = 4


class Commenters:
    """A set of folded names without their at signs. Of each it holds a hash, and the beginning."""

    def __init__(self, batches: Iterable[Iterable[str]] = ()) -> None:
        self.beginnings: set[str] = set()
        lengths: set[int] = set()
        # Sorting a bucket at a time takes no room to speak of.
        buckets: dict[int, array[int]] = defaultdict(partial(array, "q"))
        for batch in batches:
            names = {each.lstrip("@") for each in batch}
            lengths.update(map(len, names))
            self.beginnings.update([each[:BEGINNING] for each in names])
            for hashed in map(hash, names):
                buckets[hashed % BUCKETS].append(hashed)
        self.lengths = sorted((n for n in lengths if 0 < n <= LONGEST_NAME), reverse=True)
        self._buckets = {n: array("q", sorted(set(buckets.pop(n)))) for n in list(buckets)}

    @staticmethod
    def of(snapshots: Iterable[Snapshot]) -> "Commenters":
        return _read(frozenset((each.pk, each.started_at, each.last_comment) for each in snapshots))

    def __contains__(self, name: str) -> bool:
        hashed = hash(name)
        bucket = self._buckets.get(hashed % BUCKETS, ())
        place = bisect_left(bucket, hashed)
        return place < len(bucket) and bucket[place] == hashed


@lru_cache(maxsize=DOWNLOADS_REMEMBERED)
def _read(states: frozenset[tuple[int, object, int]]) -> Commenters:
    """A snapshot only grows, so its start and its last comment tell whether it is the same."""
    stored = blocks_of([pk for pk, *_ in states])
    return Commenters(block.names.listed() for _, block in stored)
