"""Who answers whom, and which videos share commenters. Both come from a file's rows alone.

So a person whom the filters leave out is in no network, even if someone has answered them.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import combinations, groupby, islice
from operator import itemgetter
from typing import Any

from downloads.formats.export import N_, Column, Kind
from downloads.formats.values import well_formed

ROWS_AT_ONCE = 2000

REPLY_COLUMNS = (
    Column("source", Kind.TEXT, 0, N_("Who replied: their channel's id, or else their name.")),
    Column("target", Kind.TEXT, 0, N_("Whom they answered, going by replying_to.")),
    Column("weight", Kind.NUMBER, 0, N_("How many times, where both comments are in this file.")),
    Column("source_name", Kind.TEXT, 0, N_("The name of who replied.")),
    Column("target_name", Kind.TEXT, 0, N_("The name of whom they answered.")),
)
SHARED_COLUMNS = (
    Column("source", Kind.TEXT, 0, N_("YouTube's id for the video.")),
    Column("target", Kind.TEXT, 0, N_("Another video. Each pair is listed once.")),
    Column("weight", Kind.NUMBER, 0, N_("The people who have comments on both in this file.")),
)

READ = (
    *("comment_id", "author_channel_id", "author", "video_id"),
    *("parent_id", "replying_to", "likes", "by_uploader"),
)
CREATE = "CREATE TABLE comments (id, person, name, video, is_reply, answers, likes, by_uploader)"
COUNT = """
    CREATE INDEX comments_by_id ON comments (id, person);
    CREATE TABLE replies AS
        SELECT reply.person AS source, answered.person AS target, count(*) AS weight
        FROM comments AS reply JOIN comments AS answered ON answered.id = reply.answers
        WHERE reply.is_reply GROUP BY 1, 2;
    CREATE INDEX replies_by_target ON replies (target, weight);
    CREATE TABLE people AS
        SELECT person, min(name) AS name, count(*) AS comments, sum(is_reply) AS written,
            sum(likes) AS likes, count(DISTINCT video) AS videos, max(by_uploader) AS is_uploader
        FROM comments GROUP BY person;
    CREATE INDEX people_by_id ON people (person);
"""
PEOPLE = """
    SELECT person, name, comments, written,
        (SELECT ifnull(sum(weight), 0) FROM replies WHERE target = person),
        likes, videos, is_uploader
    FROM people
"""
REPLIES = """
    SELECT source, target, weight,
        (SELECT name FROM people WHERE person = source),
        (SELECT name FROM people WHERE person = target)
    FROM replies
"""
UNMATCHED = "SELECT (SELECT total(written) FROM people) - (SELECT total(weight) FROM replies)"
VIDEOS_OF_PEOPLE = """
    SELECT DISTINCT video, people.rowid FROM comments JOIN people USING (person)
    WHERE videos > 1 ORDER BY 2
"""


class Networks:
    """Pass all rows through `noting`, and then read the networks."""

    def __init__(self, database: sqlite3.Connection, names: Sequence[str]) -> None:
        self._database, self._read = database, itemgetter(*map(names.index, READ))
        self._last_id = ""
        database.execute(CREATE)

    def noting(self, rows: Iterable[Sequence[Any]]) -> Iterator[Sequence[Any]]:
        unread = iter(rows)
        while some := list(islice(unread, ROWS_AT_ONCE)):
            insert = "INSERT INTO comments VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
            self._database.executemany(insert, self._comments(some))
            yield from some
        self._database.executescript(COUNT)

    def _comments(self, rows: list[Sequence[Any]]) -> Iterator[tuple[Any, ...]]:
        """A comment has a row for each of its coders, and a removed one has no author."""
        for id_, channel, name, video, parent, answers, likes, own in map(self._read, rows):
            if id_ != self._last_id and (channel or name):
                self._last_id, name = id_, well_formed(name)
                yield id_, channel or name, name, video, bool(parent), answers, likes, own

    def people(self) -> Iterator[tuple[Any, ...]]:
        """Give id, name, comments, replies written and received, likes, videos, is_uploader."""
        return self._database.execute(PEOPLE)

    def replies(self) -> Iterator[tuple[Any, ...]]:
        return self._database.execute(REPLIES)

    def count_unmatched(self) -> int:
        """Count the replies that answer a comment which is unknown, or is not in the file."""
        return int(self._database.execute(UNMATCHED).fetchone()[0])

    def shared_commenters(self) -> Iterator[tuple[str, str, int]]:
        # With a bit for each person, a pair of videos takes one step however many they share.
        bits: dict[str, bytearray] = defaultdict(bytearray)
        by_person = groupby(self._database.execute(VIDEOS_OF_PEOPLE), itemgetter(1))
        for number, (_person, videos) in enumerate(by_person):
            byte, bit = divmod(number, 8)
            for video, _ in videos:
                own = bits[video]
                own.extend(bytes(byte + 1 - len(own)))
                own[byte] |= 1 << bit
        people = {video: int.from_bytes(bits.pop(video), "little") for video in sorted(bits)}
        for one, other in combinations(people, 2):
            if shared := (people[one] & people[other]).bit_count():
                yield one, other, shared


@contextmanager
def networks_of(names: Sequence[str]) -> Iterator[Networks]:
    """`names` are those of the rows' columns."""
    # Without a name, SQLite makes a temporary database that spills to disk.
    with closing(sqlite3.connect("")) as database:
        yield Networks(database, names)
