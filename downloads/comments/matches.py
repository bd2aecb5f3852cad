"""The comments that a scan has found, as the few numbers that order and count them."""

import sqlite3
from array import array
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import chain, groupby, islice, repeat
from operator import add, attrgetter, gt, itemgetter, lt
from typing import NamedTuple, Self

from downloads.models import Comment
from downloads.search import masks
from downloads.search.blocks import COMMONPLACE, REPLY, Numbers
from downloads.search.masks import Mask

Key = tuple[int, ...]

BUCKETS = 64

# A comment ranks by the first three: its own, or those of the top-level comment that it goes under.
RANK_COLUMNS = ("rank_likes", "rank_time", "rank_id", "time", "id")
SELECT_BY_LIKES = """
    SELECT id FROM keys
    ORDER BY rank_likes DESC, rank_time DESC, rank_id DESC, id != rank_id, time, id
"""


class Hits(NamedTuple):
    """The matches in one block."""

    snapshot_id: int
    block: Numbers
    mask: Mask

    def column(self, name: str) -> Iterable[int]:
        return masks.pick(self.block[name], self.mask)

    def comment_ids(self) -> Iterable[str]:
        return masks.pick(self.block.comment_ids(), self.mask)


def masks_of(found: Iterable[Hits]) -> Callable[[Numbers], Mask]:
    """Each scan reads the blocks anew. Their first ids tell which is which."""
    known = {each.block.least("id"): each.mask for each in found}
    return lambda block: known.get(block.least("id"), 0)


@dataclass(frozen=True)
class Matches:
    """The matches of one snapshot stand together, in the order of their ids."""

    hits: list[Hits]

    def __len__(self) -> int:
        return sum(each.mask.bit_count() for each in self.hits)

    def column(self, name: str) -> Iterator[int]:
        return chain.from_iterable(each.column(name) for each in self.hits)

    def where(self, passing: Callable[[Numbers], Mask]) -> Self:
        narrowed = (each._replace(mask=each.mask & passing(each.block)) for each in self.hits)
        return type(self)([each for each in narrowed if each.mask])

    def among(self, ids: Collection[int]) -> Self:
        return self.where(lambda block: block.with_any("id", ids))

    def labelled(self, keys: Collection[int], *, are_kept: bool = True) -> Self:
        return self._kept_or_left_out(lambda block: block.with_any("label_key", keys), are_kept)

    def muted(self, mutes: Iterable[int], *, are_kept: bool = True) -> Self:
        keys = set(mutes)
        return self._kept_or_left_out(
            lambda block: block.with_any("author", keys) | block.with_any("text", keys), are_kept
        )

    def _kept_or_left_out(self, passing: Callable[[Numbers], Mask], are_kept: bool) -> Self:
        return self.where(passing if are_kept else lambda block: ~passing(block))

    def threads(self) -> Self:
        """Return the first comment of each thread that has a match."""

        def firsts(hits: Hits) -> Hits:
            places = set(hits.column("thread"))
            return hits._replace(mask=masks.of(map(places.__contains__, range(hits.block.count))))

        return type(self)(list(map(firsts, self.hits)))

    def replies_to(self, thread_pk: int) -> Self:
        """A thread is in one block, so the others are not unpacked."""
        near = (e for e in self.hits if e.block.least("id") <= thread_pk <= e.block.greatest("id"))

        def passing(block: Numbers) -> Mask:
            place = [bisect_left(block["id"], thread_pk)]
            return block.with_any("thread", place) & block.flagged(REPLY)

        return type(self)([e for e in near if thread_pk in e.block["id"]]).where(passing)

    def also_in(self, others: Iterable[Hits]) -> Self:
        return self.where(masks_of(others))

    def others_in(self, every: Iterable[Hits]) -> Iterator[Hits]:
        own = masks_of(self.hits)
        return (each._replace(mask=each.mask & ~own(each.block)) for each in every)

    def counts(self, name: str) -> Iterator[tuple[int, int]]:
        """Yield each value of a column of hashes, with the number of matches that have it."""
        # A count of all of them at once would take a hundred bytes a comment.
        buckets = [array("q") for _ in range(BUCKETS)]
        for key in self.column(name):
            buckets[key % BUCKETS].append(key)
        return (each for bucket in buckets for each in Counter(bucket).items())

    def repeated_texts(self) -> Iterator[tuple[int, int]]:
        long_enough = self.where(lambda block: block.flagged(lacking=COMMONPLACE))
        return (each for each in long_enough.counts("text") if each[1] > 1)

    def repeating(self, every: "Matches", *, are_kept: bool, least: int = 2) -> Self:
        """Keep, or else leave out, the matches whose text is repeated in `every`."""
        keys = {key for key, copies in every.repeated_texts() if copies >= least}
        return self._kept_or_left_out(lambda block: block.with_any("text", keys), are_kept)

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
        ids = [each[-1] for each in self.keys_after(key, size)]
        found = Comment.objects.in_bulk(ids)
        return [found[each] for each in ids if each in found]  # Expiry may be deleting them.

    def keys_after(self, key: Key | None, size: int) -> list[Key]:
        names, descends = self._names, self._descends
        precedes = gt if descends else lt
        ends = (Numbers.greatest, Numbers.least)
        first, last = ends if descends else ends[::-1]
        # No key of a block precedes its bound, so most blocks need not be unpacked.
        bounded = [
            (tuple(first(hits.block, name) for name in names), hits)
            for hits in self.matches.hits
            if not (key and precedes(last(hits.block, names[0]), key[0]))
        ]
        best: list[Key] = []
        for bound, hits in sorted(bounded, key=itemgetter(0), reverse=descends):
            if len(best) == size and precedes(best[-1], bound):
                break
            best = sorted([*best, *self._keys_in(hits, key)], reverse=descends)[:size]
        return best

    def all_after(self, key: Key | None) -> Iterator[tuple[int, ...]]:
        """Yield the snapshot and the id of every later match, in order and in little memory."""
        rows = chain.from_iterable(
            map(add, self._keys_in(hits, key), repeat((hits.snapshot_id,)))
            for hits in self.matches.hits
        )
        order = ", ".join(f"{name} {'DESC' if self._descends else 'ASC'}" for name in self._names)
        query = f"SELECT snapshot, id FROM keys ORDER BY {order}"
        return _selected(query, [*self._names, "snapshot"], rows)

    def _keys_in(self, hits: Hits, after: Key | None) -> Iterable[Key]:
        keys = zip(*map(hits.column, self._names), strict=True)
        return filter(after.__gt__ if self._descends else after.__lt__, keys) if after else keys

    def reversed(self) -> Self:
        return replace(self, is_reversed=not self.is_reversed)

    def key_of(self, row: Comment) -> Key:
        return key_of(row, self.ordering)

    @property
    def _descends(self) -> bool:
        return self.ordering[0].startswith("-") != self.is_reversed

    @property
    def _names(self) -> list[str]:
        return [name.removeprefix("-") for name in self.ordering]


def key_of(row: Comment, ordering: Sequence[str]) -> Key:
    values = (getattr(row, name.removeprefix("-")) for name in ordering)
    return tuple(int(v.timestamp()) if isinstance(v, datetime) else v for v in values)


def ids_by_likes(found: Iterable[Hits], *, by_thread: bool, size: int) -> Iterator[list[int]]:
    """Yield `size` ids at a time, in little memory. By thread, replies follow their comment."""
    rows = chain.from_iterable(_sort_keys(hits, by_thread) for hits in found)
    ids = _selected(SELECT_BY_LIKES, RANK_COLUMNS, rows)
    while some := [id_ for (id_,) in islice(ids, size)]:
        yield some


def _selected(query: str, columns: Sequence[str], rows: Iterable[Key]) -> Iterator[Key]:
    """Put the rows in the table `keys`, and yield what the query selects."""
    # Without a name, SQLite makes a temporary database that spills to disk.
    with closing(sqlite3.connect("")) as database:
        database.execute(f"CREATE TABLE keys ({', '.join(columns)})")
        database.executemany(f"INSERT INTO keys VALUES ({', '.join('?' * len(columns))})", rows)
        yield from database.execute(query)


def _sort_keys(hits: Hits, by_thread: bool) -> Iterator[tuple[int, ...]]:
    rank = [
        map(hits.block[name].__getitem__, hits.column("thread")) if by_thread else hits.column(name)
        for name in ("likes", "published_at", "id")
    ]
    return zip(*rank, hits.column("published_at"), hits.column("id"), strict=True)
