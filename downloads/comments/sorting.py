"""Sorts any number of comments in little memory, by the numbers in their blocks."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from operator import ne

from downloads.comments.matches import Hits

AMONG_REPLIES = ("published_at", "id")


def ids_in_order(
    found: Iterable[Hits], ordering: Sequence[str], *, by_thread: bool, size: int
) -> Iterator[list[int]]:
    """Yield `size` ids at a time. The ordering's fields end in the id.

    By thread, it orders the top-level comments, and each is followed by its replies, oldest first.
    """
    names = [name.removeprefix("-") for name in ordering]
    directions = ["DESC" if name.startswith("-") else "ASC" for name in ordering]
    directions += ["ASC"] * (1 + len(AMONG_REPLIES)) * by_thread
    columns = [f"key{number}" for number in range(len(directions))]
    order = ", ".join(map(" ".join, zip(columns, directions, strict=True)))
    # Without a name, SQLite makes a temporary database that spills to disk.
    with closing(sqlite3.connect("")) as database:
        database.execute(f"CREATE TABLE keys ({', '.join(columns)})")
        for hits in found:
            keys = _keys_in_thread(hits, names) if by_thread else map(hits.column, names)
            database.executemany(
                f"INSERT INTO keys VALUES ({', '.join('?' * len(columns))})",
                zip(*keys, strict=True),
            )
        ids = database.execute(f"SELECT {columns[-1]} FROM keys ORDER BY {order}")
        while some := ids.fetchmany(size):
            yield [id_ for (id_,) in some]


def _keys_in_thread(hits: Hits, names: list[str]) -> list[Iterable[int]]:
    """The keys of each one's top-level comment, whether it is a reply, and then its own."""
    places = list(hits.column("thread"))
    of_threads = [
        [column[each] for each in places] for column in map(hits.block.__getitem__, names)
    ]
    is_reply = map(ne, of_threads[-1], hits.column("id"))
    return [*of_threads, is_reply, *map(hits.column, AMONG_REPLIES)]
