"""Reads a snapshot in batches, each thread followed by its replies.

Batches are read by key: with `.iterator()`, mysqlclient would hold the whole result in memory.
"""

from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import datetime
from operator import itemgetter
from typing import Any

from django.db.models import CharField, QuerySet
from django.db.models.functions import Cast

from downloads import keyset
from downloads.comments import selection
from downloads.formats import Row
from downloads.models import Comment, Snapshot
from downloads.models.conditions import Conditions

THREADS_PER_BATCH = 2000
REPLIES_PER_BATCH = 5000

# Times and flags are read as text, the one type that Django passes on without slow converters.
COLUMNS = (
    "id",
    "comment_id",
    "parent_id",
    "likes",
    "reply_count",
    Cast("published_at", CharField()),
    Cast("updated_at", CharField()),
    Cast("by_uploader", CharField()),
    Cast("has_image", CharField()),
    "author",
    "author_channel_id",
    "text",
)
ID, COMMENT_ID, PARENT_ID, LIKES, REPLY_COUNT, PUBLISHED_AT = range(6)

Record = tuple[Any, ...]


def row_batches(snapshot: Snapshot, conditions: Conditions) -> Iterator[tuple[list[Row], int]]:
    """Rows, and how many replies their threads count beyond those stored, whatever the filters."""
    to_row = _row_maker(snapshot)
    passes = _filter(snapshot, conditions) if conditions.filters else None
    for threads in _thread_batches(snapshot, conditions):
        groups = _with_replies(snapshot, threads) if conditions.replies else [(threads, 0)]
        for records, not_given in groups:
            yield list(map(to_row, filter(passes, records))), not_given


def _row_maker(snapshot: Snapshot) -> Callable[[Record], Row]:
    video_id, link = snapshot.video.youtube_id, f"{snapshot.video.url}&lc="

    def to_row(record: Record) -> Row:
        _, id_, parent, likes, replies, posted, edited, own, image, author, channel, text = record
        published_at = _utc(posted)
        updated_at = published_at if edited == posted else _utc(edited)
        return Row(
            id_, parent, video_id, author, channel, text, likes, replies,
            published_at, updated_at, own == "1", image == "1", link + id_,
        )  # fmt: skip

    return to_row


def _utc(text: str) -> datetime:
    return datetime.fromisoformat(text + "Z")


def _thread_batches(snapshot: Snapshot, conditions: Conditions) -> Iterator[list[Record]]:
    threads = selection.threads_to_page(snapshot, conditions.scope, conditions.order)
    ordering = selection.THREAD_ORDERINGS[conditions.order]
    key = None
    while batch := keyset.after(threads.values_list(*COLUMNS), ordering, key, THREADS_PER_BATCH):
        yield batch
        last = batch[-1]
        values = {"id": last[ID], "likes": last[LIKES], "published_at": _utc(last[PUBLISHED_AT])}
        key = [values[field.removeprefix("-")] for field in ordering]


def _with_replies(snapshot: Snapshot, threads: list[Record]) -> Iterator[tuple[list[Record], int]]:
    for group in _groups(threads):
        replies = _replies(snapshot, [each[COMMENT_ID] for each in group if each[REPLY_COUNT]])
        records = []
        for thread in group:
            records.append(thread)
            if thread[REPLY_COUNT]:
                records += sorted(replies[thread[COMMENT_ID]], key=itemgetter(PUBLISHED_AT, ID))
        yield records, sum(thread[REPLY_COUNT] + 1 for thread in group) - len(records)


def _groups(threads: list[Record]) -> Iterator[list[Record]]:
    """Runs of threads whose replies are few enough to hold at once."""
    start = replies = 0
    for end, thread in enumerate(threads, 1):
        replies += thread[REPLY_COUNT]
        if replies >= REPLIES_PER_BATCH or end == len(threads):
            yield threads[start:end]
            start, replies = end, 0


def _replies(snapshot: Snapshot, thread_ids: list[str]) -> dict[str, list[Record]]:
    by_thread = defaultdict(list)
    replies = Comment.objects.filter(snapshot=snapshot, parent_id__in=thread_ids)
    for reply in keyset.along(replies, "comment_by_time").values_list(*COLUMNS):
        by_thread[reply[PARENT_ID]].append(reply)
    return by_thread


def _filter(snapshot: Snapshot, conditions: Conditions) -> Callable[[Record], bool]:
    """The filters run once, as the same query that the page shows."""
    ids = _sorted_ids(selection.comments(snapshot, conditions.scope, conditions.filters))

    def passes(record: Record) -> bool:
        index = bisect_left(ids, record[ID])
        return index < len(ids) and ids[index] == record[ID]

    return passes


def _sorted_ids(comments: QuerySet[Comment]) -> "array[int]":
    return array("q", sorted(comments.values_list("id", flat=True)))
