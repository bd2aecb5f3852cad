"""What one file holds: a selection, read a video and a chunk at a time.

Chunks are read by key: with `.iterator()`, mysqlclient would hold the whole result in memory.
Filters run once, over all the videos.
"""

from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from operator import itemgetter
from typing import Any, Self

from django.db.models import CharField
from django.db.models.functions import Cast

from downloads.comments.changes import Removed
from downloads.comments.matches import Matches
from downloads.comments.selection import ORDERINGS, Selection
from downloads.formats import CHANGE_COLUMN, ROW_COLUMNS, ChangedRow, Column, Row
from downloads.models import Batch, Comment, Excerpt, Snapshot, Video, Work
from downloads.models.conditions import Change, Order
from downloads.reasons import Reason
from project.chunks import in_chunks
from project.database.index_hints import using_index

THREADS_PER_CHUNK = 2000
REPLIES_PER_CHUNK = 5000

# Times and flags are read as text, the one type that Django passes on without slow converters.
FIELDS = (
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


@dataclass
class Contents:
    selection: Selection
    shortfall: str  # The Reason why the file is partial, or "".
    batch: Batch | None = None
    has_one_comparison: bool = False

    @classmethod
    def of(cls, work: Work, *, out_of_quota: bool = False) -> Self:
        selection = Selection.of(work, work.conditions)
        batch = work if isinstance(work, Batch) else None
        excerpts = selection.excerpts
        shortfall = _batch_shortfall(batch, excerpts) if batch else excerpts[0].shortfall
        is_for_quota = out_of_quota and shortfall == Reason.UNFINISHED
        return cls(
            selection,
            Reason.QUOTA_ENDED if is_for_quota else shortfall,
            batch,
            work.has_one_comparison,
        )

    @property
    def row_count(self) -> int:
        """Known once the rows have been read."""
        return sum(each.row_count or 0 for each in self.selection.excerpts)

    @property
    def columns(self) -> tuple[Column, ...]:
        return ROW_COLUMNS + (CHANGE_COLUMN,) * self.selection.conditions.asks_for_changes

    def row_chunks(self) -> Iterator[list[Any]]:
        selection, removed = self.selection, defaultdict(list)
        for each in selection.removed:
            removed[each.snapshot_id].append(each)
        matches = selection.matches.by_snapshot() if selection.is_filtered else {}
        for excerpt, of_one_video in selection.by_video():
            excerpt.row_count, to_row = 0, self._row_maker(excerpt.video)
            if not excerpt.snapshot:
                continue
            for records in _records(of_one_video, matches.get(excerpt.snapshot.pk)):
                excerpt.row_count += len(records)
                yield list(map(to_row, records))
            for some in in_chunks(removed[excerpt.snapshot.pk]):
                excerpt.row_count += len(some)
                yield [_removed_row(each, excerpt.video) for each in some]

    def _row_maker(self, video: Video) -> Callable[[Record], Record]:
        to_row = _row_maker(video)
        if not self.selection.conditions.asks_for_changes:
            return to_row
        kind_of = self.selection.changes.kind_of
        return lambda record: ChangedRow._make((*to_row(record), str(kind_of(record[ID]))))


def _removed_row(removed: Removed, video: Video) -> Record:
    ids = {
        "comment_id": removed.comment_id,
        "parent_id": removed.parent_id,
        "video_id": video.youtube_id,
    }
    return ChangedRow._make((*map(ids.get, Row._fields), Change.REMOVED.value))


def _batch_shortfall(batch: Batch, excerpts: list[Excerpt]) -> str:
    shortfalls = {each.shortfall for each in excerpts} - {""}
    if not batch.expanded or Reason.UNFINISHED in shortfalls:
        return Reason.OUT_OF_TIME if batch.out_of_time else Reason.UNFINISHED
    if Reason.OUT_OF_TIME in shortfalls:
        return Reason.OUT_OF_TIME
    return Reason.VIDEOS_MISSING if shortfalls or batch.unread_lists else ""


def _records(selection: Selection, matches: Matches | None) -> Iterable[list[Record]]:
    if not selection.is_filtered:
        return _whole_threads(selection)
    if not matches:
        return []
    # A much-liked reply may stand under any thread, so that order cannot go by threads.
    is_ranked = selection.conditions.order == Order.LIKES
    return _ranked(matches) if is_ranked else _by_thread(selection, matches)


def _row_maker(video: Video) -> Callable[[Record], Row]:
    video_id, link = video.youtube_id, video.comment_url_prefix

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


def _by_thread(selection: Selection, matches: Matches) -> Iterator[list[Record]]:
    ids = array("q", matches.column("id"))  # In one video, they ascend.

    def passes(record: Record) -> bool:
        index = bisect_left(ids, record[ID])
        return index < len(ids) and ids[index] == record[ID]

    return (list(filter(passes, each)) for each in _whole_threads(selection.unfiltered()))


def _ranked(matches: Matches) -> Iterator[list[Record]]:
    for some in in_chunks(matches.ids_in_order(ORDERINGS[Order.LIKES])):
        found = {
            each[ID]: each for each in Comment.objects.filter(id__in=some).values_list(*FIELDS)
        }
        yield [found[each] for each in some]


def _whole_threads(selection: Selection) -> Iterator[list[Record]]:
    [snapshot], pager, key = selection.snapshots, selection.thread_pager(), None
    pager = replace(pager, rows=pager.rows.values_list(*FIELDS))
    while threads := pager.after(key, THREADS_PER_CHUNK):
        yield from _with_replies(snapshot, threads) if selection.conditions.replies else [threads]
        if len(threads) < THREADS_PER_CHUNK:
            return
        last = threads[-1]
        key = pager.key_of(
            Comment(id=last[ID], likes=last[LIKES], published_at=_utc(last[PUBLISHED_AT]))
        )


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
        if replies >= REPLIES_PER_CHUNK or end == len(threads):
            yield threads[start:end]
            start, replies = end, 0


def _replies(snapshot: Snapshot, thread_ids: list[str]) -> dict[str, list[Record]]:
    by_thread = defaultdict(list)
    replies = Comment.objects.filter(snapshot=snapshot, parent_id__in=thread_ids)
    with using_index(Comment, "comment_by_time"):
        for reply in replies.values_list(*FIELDS):
            by_thread[reply[PARENT_ID]].append(reply)
    return by_thread
