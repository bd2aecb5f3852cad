"""Turns what the API gave into rows. The caller holds the fence."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import chain

from django.db import connection
from django.db.models.constants import OnConflict

from downloads.models import Comment, Snapshot, Video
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
# SQLite's `executemany` waits for the GIL after every row, with the queue locked.
ROWS_PER_INSERT = 999 // len(COLUMNS)  # Its older versions take 999 values at most.

Values = tuple[int | str, ...]


def store_details(details: records.VideoDetails, snapshot: Snapshot, now: datetime) -> None:
    video = Video(pk=snapshot.video_id, youtube_id=details.id, refreshed_at=now)
    video.title = details.title[:255]
    video.channel_id = details.channel_id
    video.channel_title = details.channel_title[:255]
    video.comment_count = details.comment_count
    video.save(force_update=True)
    snapshot.video = video
    snapshot.video_checked = True
    snapshot.youtube_count = details.comment_count
    snapshot.save(update_fields=["video_checked", "youtube_count"])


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


def insert(rows: list[Values]) -> int:
    """Return how many rows were new. Model instances would take several times as long."""
    insert_into = connection.ops.insert_statement(on_conflict=OnConflict.IGNORE)
    names = ", ".join(map(connection.ops.quote_name, COLUMNS))
    places = f"({', '.join(['%s'] * len(COLUMNS))})"
    new = 0
    with connection.cursor() as cursor:
        for start in range(0, len(rows), ROWS_PER_INSERT):
            some = rows[start : start + ROWS_PER_INSERT]
            values = ", ".join([places] * len(some))
            statement = f"{insert_into} {Comment._meta.db_table} ({names}) VALUES {values}"
            cursor.execute(statement, list(chain.from_iterable(some)))
            new += cursor.rowcount
    return new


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
