"""Turns what the API gave into rows. The caller holds the fence."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import chain

from django.db import IntegrityError, connection, transaction
from django.db.models import Max

from downloads.models import Comment, Snapshot
from downloads.models.snapshot import fold
from downloads.youtube import records

# The order of the values in `comment_rows`.
COLUMNS = (
    "snapshot_id",
    "comment_id",
    "parent_id",
    "author",
    "author_channel_id",
    "text",
    "likes",
    "reply_count",
    "published_at",
    "updated_at",
    "by_uploader",
    "has_image",
    "folded_author",
    "folded_text",
)
COMMENT_ID = COLUMNS.index("comment_id")
# SQLite's `executemany` waits for the GIL after every row, with the queue locked.
ROWS_PER_INSERT = 999 // len(COLUMNS)  # Its older versions take 999 values at most.

Values = tuple[int | str, ...]


def comment_rows(snapshot: Snapshot, threads: Iterable[records.Thread]) -> list[Values]:
    snapshot_id, uploader = snapshot.pk, snapshot.video.channel_id or None
    return [
        (
            snapshot_id,
            comment.id,
            parent_id,
            comment.author,
            comment.author_channel_id,
            comment.text,
            comment.likes,
            reply_count,
            _sql_time(comment.published_at),
            _sql_time(comment.updated_at),
            comment.author_channel_id == uploader,
            comment.has_image,
            fold(comment.author),
            fold(comment.text),
        )
        for comment, parent_id, reply_count in _flatten(threads, snapshot.replies)
    ]


def add(snapshot: Snapshot, rows: list[Values]) -> None:
    """Insert the rows that are new, and count them on the snapshot, which the caller saves."""
    try:  # An INSERT that ignores duplicates would hide other errors.
        with transaction.atomic():
            added = _insert_all(rows)
    except IntegrityError:
        added = _insert_all(_without_duplicates(snapshot, rows))
    if added:
        snapshot.row_count += added
        # Under the queue's lock, the newest row of all is this snapshot's.
        snapshot.last_comment = Comment.objects.aggregate(last=Max("pk"))["last"]


def _insert_all(rows: list[Values]) -> int:
    """Model instances would take several times as long."""
    names = ", ".join(map(connection.ops.quote_name, COLUMNS))
    places = f"({', '.join(['%s'] * len(COLUMNS))})"
    with connection.cursor() as cursor:
        for some in _chunks(rows):
            values = ", ".join([places] * len(some))
            statement = f"INSERT INTO {Comment._meta.db_table} ({names}) VALUES {values}"
            cursor.execute(statement, list(chain.from_iterable(some)))
    return len(rows)


def _without_duplicates(snapshot: Snapshot, rows: list[Values]) -> list[Values]:
    by_id = {row[COMMENT_ID]: row for row in rows}
    for some in _chunks(rows):
        stored = snapshot.comments.filter(comment_id__in=[row[COMMENT_ID] for row in some])
        for comment_id in stored.values_list("comment_id", flat=True):
            by_id.pop(comment_id, None)
    return list(by_id.values())


def _chunks(rows: list[Values]) -> Iterator[list[Values]]:
    return (rows[start : start + ROWS_PER_INSERT] for start in range(0, len(rows), ROWS_PER_INSERT))


def _flatten(
    threads: Iterable[records.Thread], with_replies: bool
) -> Iterator[tuple[records.Comment, str, int]]:
    for thread in threads:
        yield thread.comment, "", max(thread.reply_count, len(thread.replies))
        if with_replies:
            for reply in thread.replies:
                yield reply, thread.comment.id, 0


def _sql_time(moment: datetime) -> str:
    """A UTC time of whole seconds, spelled as Django spells it for both databases."""
    return moment.isoformat(" ")[:19]
