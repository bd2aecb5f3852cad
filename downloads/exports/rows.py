"""Reads a snapshot in batches, each thread followed by its replies.

Batches are read by key: with `.iterator()`, mysqlclient would hold the whole result in memory.
"""

from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator
from operator import itemgetter
from typing import Any

from django.db.models import QuerySet

from downloads import keyset, selection
from downloads.conditions import Conditions
from downloads.formats import Row
from downloads.models import Comment, Snapshot

THREADS_PER_BATCH = 2000
REPLIES_PER_BATCH = 5000

FIELDS = (
    "id",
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
)
ID, COMMENT_ID, PARENT_ID, REPLY_COUNT, PUBLISHED_AT = map(
    FIELDS.index, ["id", "comment_id", "parent_id", "reply_count", "published_at"]
)

Record = tuple[Any, ...]


def row_batches(snapshot: Snapshot, conditions: Conditions) -> Iterator[list[Row]]:
    video_id, link = snapshot.video.youtube_id, f"{snapshot.video.url}&lc="
    passes = _filter(snapshot, conditions) if conditions.filters else None
    for threads in _thread_batches(snapshot, conditions):
        for records in _with_replies(snapshot, threads) if conditions.replies else [threads]:
            yield [
                Row._make((each[1], each[2], video_id, *each[3:], link + each[COMMENT_ID]))
                for each in (filter(passes, records) if passes else records)
            ]


def _thread_batches(snapshot: Snapshot, conditions: Conditions) -> Iterator[list[Record]]:
    threads = selection.threads_to_page(snapshot, conditions.scope, conditions.order)
    ordering = selection.THREAD_ORDERINGS[conditions.order]
    key = None
    while batch := keyset.after(threads.values_list(*FIELDS), ordering, key, THREADS_PER_BATCH):
        yield batch
        key = [batch[-1][FIELDS.index(field.removeprefix("-"))] for field in ordering]


def _with_replies(snapshot: Snapshot, threads: list[Record]) -> Iterator[list[Record]]:
    for group in _groups(threads):
        replies = _replies(snapshot, [each[COMMENT_ID] for each in group if each[REPLY_COUNT]])
        records = []
        for thread in group:
            records.append(thread)
            if thread[REPLY_COUNT]:
                records += sorted(replies[thread[COMMENT_ID]], key=itemgetter(PUBLISHED_AT, ID))
        yield records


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
    for reply in replies.values_list(*FIELDS):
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
