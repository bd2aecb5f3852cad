"""Turns what the API gave into rows and blocks, and stores them."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from itertools import chain, islice
from typing import NamedTuple

from django.db import IntegrityError, connection, transaction

from downloads.models import Block, Comment, Snapshot
from downloads.models.mark import label_key
from downloads.search import blocks
from downloads.youtube import records
from project.chunks import VALUES_PER_QUERY, in_chunks
from project.database.bulk import newest_keys


class CommentRow(NamedTuple):
    """The columns of Comment."""

    snapshot_id: int
    comment_id: str
    parent_id: str
    author: str
    author_channel_id: str
    text: str
    likes: int
    reply_count: int
    by_uploader: bool
    has_image: bool
    inline_key: int | None
    read_at: datetime | None
    published_at: datetime
    updated_at: datetime


# SQLite's `executemany` waits for the GIL after every row, with the queue locked.
ROWS_PER_INSERT = VALUES_PER_QUERY // len(CommentRow._fields)


class Packed:
    """One snapshot's new rows, made ready before the queue is locked to store them."""

    def __init__(self, snapshot: Snapshot, rows: list[CommentRow]) -> None:
        self.snapshot, self.rows = snapshot, rows
        self.values = [_values(row) for row in rows]
        self.drafts = list(blocks.drafts(rows, label_key))


def pack(snapshot: Snapshot, threads: Iterable[records.Thread]) -> Packed:
    return Packed(snapshot, _comment_rows(snapshot, threads))


def add(*pages: Packed) -> list[dict[str, int]]:
    """Insert the rows that are new, and return each page's keys by the comments' ids.

    The caller holds the fence, and saves the snapshots.
    """
    try:  # An INSERT that ignores duplicates would hide other errors.
        with transaction.atomic():
            _insert(pages)
    except IntegrityError:
        return [_add_new_rows(page) for page in pages]
    return _record(pages)


def _add_new_rows(page: Packed) -> dict[str, int]:
    new = Packed(page.snapshot, _without_duplicates(page.snapshot, page.rows))
    _insert([new])
    return _record([new])[0]


def _record(pages: Sequence[Packed]) -> list[dict[str, int]]:
    """Store the blocks of the rows just inserted, and count those rows in their snapshots."""
    ids = newest_keys(Comment, sum(len(page.rows) for page in pages))
    for_blocks, for_rows = iter(ids), iter(ids)
    Block.objects.bulk_create(
        Block(snapshot=page.snapshot, data=draft.block(for_blocks))
        for page in pages
        for draft in page.drafts
    )
    return [_count(page, list(islice(for_rows, len(page.rows)))) for page in pages]


def _count(page: Packed, ids: list[int]) -> dict[str, int]:
    snapshot, rows = page.snapshot, page.rows
    snapshot.row_count += len(rows)
    snapshot.last_comment = max(ids, default=snapshot.last_comment)
    if carried := [row.read_at for row in rows if row.read_at]:
        snapshot.carried_count += len(carried)
        snapshot.carried_from = min(snapshot.carried_from or carried[0], *carried)
        snapshot.note_data_from(snapshot.carried_from)
    return {row.comment_id: key for row, key in zip(rows, ids, strict=True)}


def _comment_rows(snapshot: Snapshot, threads: Iterable[records.Thread]) -> list[CommentRow]:
    snapshot_id, uploader = snapshot.pk, snapshot.video.channel_id or None
    return [
        CommentRow(
            snapshot_id,
            comment.id,
            parent_id,
            comment.author,
            comment.author_channel_id,
            comment.text,
            comment.likes,
            reply_count,
            comment.author_channel_id == uploader,
            comment.has_image,
            inline_key,
            comment.read_at,
            comment.published_at,
            comment.updated_at,
        )
        for comment, parent_id, reply_count, inline_key in _flatten(threads, snapshot.replies)
    ]


def _insert(pages: Sequence[Packed]) -> None:
    """Model instances would take several times as long."""
    names = ", ".join(map(connection.ops.quote_name, CommentRow._fields))
    places = f"({', '.join(['%s'] * len(CommentRow._fields))})"
    with connection.cursor() as cursor:
        for some in in_chunks([row for page in pages for row in page.values], ROWS_PER_INSERT):
            values = ", ".join([places] * len(some))
            statement = f"INSERT INTO {Comment._meta.db_table} ({names}) VALUES {values}"
            cursor.execute(statement, list(chain.from_iterable(some)))


def _values(row: CommentRow) -> tuple[int | str | None, ...]:
    published = _sql_time(row.published_at)
    updated = published if row.updated_at == row.published_at else _sql_time(row.updated_at)
    return (*row[:-3], _sql_time(row.read_at) if row.read_at else None, published, updated)


def _without_duplicates(snapshot: Snapshot, rows: list[CommentRow]) -> list[CommentRow]:
    by_id = {row.comment_id: row for row in rows}
    for some in in_chunks(list(by_id)):
        stored = snapshot.comments.filter(comment_id__in=some)
        for comment_id in stored.values_list("comment_id", flat=True):
            del by_id[comment_id]
    return list(by_id.values())


def _flatten(
    threads: Iterable[records.Thread], with_replies: bool
) -> Iterator[tuple[records.Comment, str, int, int | None]]:
    for thread in threads:
        yield thread.comment, "", max(thread.reply_count, len(thread.replies)), thread.inline_key
        if with_replies:
            for reply in thread.replies:
                yield reply, thread.comment.id, 0, None


def _sql_time(moment: datetime) -> str:
    """Spell a UTC time of whole seconds as Django does for both databases."""
    return moment.isoformat(" ")[:19]
