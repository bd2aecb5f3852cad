"""The comments that a scan has found, as the few numbers that order and count them."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from itertools import chain, groupby
from operator import attrgetter
from typing import NamedTuple, Self

from downloads.models import Comment
from downloads.search import masks
from downloads.search.blocks import Numbers
from downloads.search.masks import Mask

Key = tuple[int, ...]


class Hits(NamedTuple):
    """The matches in one block."""

    snapshot_id: int
    block: Numbers
    mask: Mask

    def column(self, name: str) -> Iterable[int]:
        return masks.pick(self.block[name], self.mask)


@dataclass(frozen=True)
class Matches:
    """The matches of one snapshot stand together, in the order of their ids."""

    hits: list[Hits]

    def __len__(self) -> int:
        return sum(each.mask.bit_count() for each in self.hits)

    def column(self, name: str) -> Iterator[int]:
        return chain.from_iterable(each.column(name) for each in self.hits)

    def among(self, ids: Collection[int]) -> Self:
        narrowed = (
            each._replace(mask=each.mask & masks.of(map(ids.__contains__, each.block["id"])))
            for each in self.hits
        )
        return type(self)([each for each in narrowed if each.mask])

    def first_of_each_author(self) -> Self:
        firsts: dict[int, tuple[int, int]] = {}
        keys = zip(self.column("published_at"), self.column("id"), strict=True)
        for author, key in zip(self.column("author"), keys, strict=True):
            if key < firsts.setdefault(author, key):
                firsts[author] = key
        return self.among({id_ for _, id_ in firsts.values()})

    def by_snapshot(self) -> dict[int, Self]:
        runs = groupby(self.hits, attrgetter("snapshot_id"))
        return {snapshot_id: type(self)(list(run)) for snapshot_id, run in runs}


@dataclass(frozen=True)
class MatchPager:
    """Pages matches as `Pager` pages rows. The ordering goes one way, and ends in the id."""

    matches: Matches
    ordering: Sequence[str]
    is_reversed: bool = False

    def after(self, key: Key | None, size: int) -> list[Comment]:
        ids = self.ids_after(key, size)
        found = Comment.objects.in_bulk(ids)
        return [found[each] for each in ids if each in found]  # Expiry may be deleting them.

    def ids_after(self, key: Key | None, size: int) -> list[int]:
        return [each[-1] for each in self.keys_after(key, size)]

    def keys_after(self, key: Key | None, size: int) -> list[Key]:
        names, descends = self._names, self.ordering[0].startswith("-") != self.is_reversed
        best: list[Key] = []
        for hits in self.matches.hits:
            # Most blocks lie wholly before the page or after it.
            least, greatest = hits.block.least(names[0]), hits.block.greatest(names[0])
            if key and (least > key[0] if descends else greatest < key[0]):
                continue
            if len(best) == size and (greatest < best[-1][0] if descends else least > best[-1][0]):
                continue
            keys: Iterable[Key] = zip(*map(hits.column, names), strict=True)
            if key:
                keys = filter(key.__gt__ if descends else key.__lt__, keys)
            best = sorted([*best, *keys], reverse=descends)[:size]
        return best

    def reversed(self) -> Self:
        return replace(self, is_reversed=not self.is_reversed)

    def key_of(self, row: Comment) -> Key:
        values = map(partial(getattr, row), self._names)
        return tuple(int(v.timestamp()) if isinstance(v, datetime) else v for v in values)

    @property
    def _names(self) -> list[str]:
        return [name.removeprefix("-") for name in self.ordering]
