"""What one file holds: a selection, read a chunk at a time.

Chunks are read by key: with `.iterator()`, mysqlclient would hold the whole result in memory.
Filters run once, over all the videos.
"""

from array import array
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from operator import itemgetter
from typing import Any, Self

from downloads.comments.matches import Matches, MatchPager, ids_by_likes
from downloads.comments.selection import ORDERINGS, Selection
from downloads.exports.label_columns import LabelColumns
from downloads.exports.rows import (
    COMMENT_ID,
    FIELDS,
    ID,
    LIKES,
    PARENT_ID,
    PUBLISHED_AT,
    REPLY_COUNT,
    Record,
    RowMaker,
    utc,
)
from downloads.formats import COLUMNS
from downloads.models import Comment, DownloadTask, Excerpt, Snapshot
from downloads.models.conditions import Order
from downloads.models.excerpt import WHOLE, Part
from downloads.reasons import Reason, explain
from project.chunks import VALUES_PER_QUERY, in_chunks
from project.database.index_hints import using_index

THREADS_PER_CHUNK = 2000
REPLIES_PER_CHUNK = 5000
ROWS_PER_CHUNK = 5000
VIDEO_ID = COLUMNS.index("video_id")
# Django takes longer to set these fields up than to read a small video.
RECORDS = Comment.objects.values_list(*FIELDS)


@dataclass
class Contents:
    selection: Selection
    shortfall: str  # The Reason why the file is partial, or "".
    download: DownloadTask
    rows_written: int = 0  # With a row for each coder, they are more than `row_count`.

    @classmethod
    def of(cls, download: DownloadTask, *, out_of_quota: bool = False) -> Self:
        selection = Selection.of(download, download.conditions)
        shortfall = shortfall_of(download, selection.excerpts)
        is_for_quota = out_of_quota and shortfall == Reason.UNFINISHED
        return cls(selection, Reason.QUOTA_ENDED if is_for_quota else shortfall, download)

    @property
    def explanation(self) -> str:
        snapshot = None if self.download.is_batch else self.selection.excerpts[0].snapshot
        return snapshot.explain(self.shortfall) if snapshot else explain(self.shortfall)

    @cached_property
    def replies_not_given(self) -> int:
        return self.selection.replies_not_given()

    @property
    def row_count(self) -> int:
        """The comments, known once the rows have been read."""
        return sum(each.row_count or 0 for each in self.selection.excerpts)

    @cached_property
    def labels(self) -> LabelColumns:
        return LabelColumns(self.selection, self.download.user_id)

    @cached_property
    def row_maker(self) -> RowMaker:
        return RowMaker(self.selection, self.labels)

    def row_chunks(self) -> Iterator[list[Any]]:
        selection, make = self.selection, self.row_maker
        counts: Counter[str] = Counter()
        read = _by_likes if _is_ranked_as_a_whole(selection) else _video_by_video
        self.rows_written = 0
        for comments in read(selection, make):
            counts.update(map(itemgetter(VIDEO_ID), comments))
            self.rows_written += len(rows := make.spread(comments))
            yield rows
        for excerpt in selection.excerpts:
            if excerpt.snapshot:
                excerpt.row_count = counts[excerpt.video.youtube_id]


def shortfall_of(download: DownloadTask, excerpts: list[Excerpt], part: Part = WHOLE) -> str:
    """The Reason why comments are missing from these excerpts of it, or ""."""
    if part.video:  # One video lacks nothing for a list that was not read.
        return next((each.shortfall for each in excerpts if each.lacks_comments), "")
    return _batch_shortfall(download, excerpts) if download.is_batch else excerpts[0].shortfall


def _batch_shortfall(batch: DownloadTask, excerpts: list[Excerpt]) -> str:
    shortfalls = {each.shortfall for each in excerpts if each.lacks_comments}
    if not batch.expanded or Reason.UNFINISHED in shortfalls:
        return Reason.OUT_OF_TIME if batch.out_of_time else Reason.UNFINISHED
    if Reason.OUT_OF_TIME in shortfalls:
        return Reason.OUT_OF_TIME
    is_all_missing = excerpts and not any(each.snapshot for each in excerpts)
    if shortfalls or batch.unread_lists or is_all_missing:
        return Reason.VIDEOS_MISSING
    return Reason.LINKS_LEFT_OUT if batch.lost_links else ""


def _is_ranked_as_a_whole(selection: Selection) -> bool:
    """Otherwise an index gives each video's threads in order."""
    is_by_likes = selection.conditions.order == Order.LIKES
    return is_by_likes and (selection.is_filtered or len(selection.snapshots) > 1)


def _by_likes(selection: Selection, make: RowMaker) -> Iterator[list[Any]]:
    # A much-liked reply that passes the filters may stand under any thread, so it ranks by itself.
    by_thread = not selection.is_filtered
    for ids in ids_by_likes(selection.hits(), by_thread=by_thread, size=ROWS_PER_CHUNK):
        yield make.by_keys(ids)
    yield from (list(map(make.removed, some)) for some in in_chunks(selection.removed))


def _video_by_video(selection: Selection, make: RowMaker) -> Iterator[list[Any]]:
    removed = defaultdict(list)
    for each in selection.removed:
        removed[each.snapshot_id].append(each)
    matches = selection.matches.by_snapshot() if selection.is_filtered else {}
    for excerpt in selection.excerpts:
        if not excerpt.snapshot:
            continue
        of_one_video = replace(selection, excerpts=[excerpt])
        for records in _records(of_one_video, matches.get(excerpt.snapshot.pk)):
            yield make.stored(excerpt, records)
        for some in in_chunks(removed[excerpt.snapshot.pk]):
            yield list(map(make.removed, some))


def _records(selection: Selection, matches: Matches | None) -> Iterable[list[Record]]:
    if not selection.is_filtered:
        return _whole_threads(selection)
    return _by_thread(selection, matches) if matches else []


def _by_thread(selection: Selection, matches: Matches) -> Iterator[list[Record]]:
    ids = array("q", matches.column("id"))  # In one video, they ascend.

    def passes(record: Record) -> bool:
        index = bisect_left(ids, record[ID])
        return index < len(ids) and ids[index] == record[ID]

    return (list(filter(passes, each)) for each in _whole_threads(selection.unfiltered()))


def _whole_threads(selection: Selection) -> Iterator[list[Record]]:
    [snapshot] = selection.snapshots
    for threads in (_scanned_threads if selection.has_layers else _indexed_threads)(selection):
        yield from _with_replies(snapshot, threads) if selection.conditions.replies else [threads]


def _scanned_threads(selection: Selection) -> Iterator[list[Record]]:
    """No index has the threads of several layers in order."""
    pager = MatchPager(selection.threads_only().matches, ORDERINGS[selection.conditions.order])
    ids = (pk for _, pk in pager.all_after(None))
    while some := list(islice(ids, VALUES_PER_QUERY)):
        found = {e[ID]: e for e in RECORDS.filter(pk__in=some)}
        yield [found[each] for each in some if each in found]


def _indexed_threads(selection: Selection) -> Iterator[list[Record]]:
    pager, key = replace(selection.thread_pager(), rows=RECORDS), None
    while threads := pager.after(key, THREADS_PER_CHUNK):
        yield threads
        if len(threads) < THREADS_PER_CHUNK:
            return
        last = threads[-1]
        key = pager.key_of(
            Comment(id=last[ID], likes=last[LIKES], published_at=utc(last[PUBLISHED_AT]))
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
    with using_index(Comment, "comment_by_time"):
        for reply in RECORDS.filter(snapshot.in_copy, parent_id__in=thread_ids):
            by_thread[reply[PARENT_ID]].append(reply)
    return by_thread
