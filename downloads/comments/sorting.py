"""Sorts any number of comments by likes in little memory, from the numbers in their blocks."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing

from downloads.comments.matches import Hits

# A comment ranks by the first three: its own, or those of the top-level comment that it goes under.
CREATE = "CREATE TABLE keys (rank_likes, rank_time, rank_id, time, id)"
SELECT = """
    SELECT id FROM keys
    ORDER BY rank_likes DESC, rank_time DESC, rank_id DESC, id != rank_id, time, id
"""


def ids_by_likes(found: Iterable[Hits], *, by_thread: bool, size: int) -> Iterator[list[int]]:
    """Yield `size` ids at a time. By thread, replies follow their comment, oldest first."""
    # Without a name, SQLite makes a temporary database that spills to disk.
    with closing(sqlite3.connect("")) as database:
        database.execute(CREATE)
        for hits in found:
            database.executemany("INSERT INTO keys VALUES (?, ?, ?, ?, ?)", _keys(hits, by_thread))
        ids = database.execute(SELECT)
        while some := ids.fetchmany(size):
            yield [id_ for (id_,) in some]


def _keys(hits: Hits, by_thread: bool) -> Iterator[tuple[int, ...]]:
    rank = [
        map(hits.block[name].__getitem__, hits.column("thread")) if by_thread else hits.column(name)
        for name in ("likes", "published_at", "id")
    ]
    return zip(*rank, hits.column("published_at"), hits.column("id"), strict=True)
