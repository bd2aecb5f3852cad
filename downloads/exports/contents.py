"""What one file holds: one task's video, or every video of a batch."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Self

from downloads.exports import rows
from downloads.formats import Row
from downloads.models import Batch, DownloadTask, Snapshot, Status, Video, Work
from downloads.models.conditions import Conditions
from downloads.reasons import Reason


@dataclass
class Part:
    """One video. Its state is read before its rows, so a file never claims more than it has."""

    video: Video
    snapshot: Snapshot | None
    shortfall: str
    row_count: int = 0
    replies_not_given: int = 0  # Counted by their threads, but not stored.

    @classmethod
    def of(cls, task: DownloadTask, conditions: Conditions) -> Self:
        snapshot = task.snapshot
        shortfall = _shortfall(snapshot, conditions) if snapshot else Reason.NOT_FETCHED
        if shortfall and task.status == Status.FAILED:
            shortfall = task.reason
        has_data = snapshot and (snapshot.has_begun or snapshot.finished_at)
        return cls(task.video, snapshot if has_data else None, shortfall)


@dataclass
class Contents:
    conditions: Conditions
    parts: list[Part]
    shortfall: str  # The Reason why the file is partial, or "".
    batch: Batch | None = None

    @classmethod
    def of(cls, work: Work, *, out_of_quota: bool = False) -> Self:
        conditions = work.conditions
        if isinstance(work, Batch):
            parts = [Part.of(task, conditions) for task in work.tasks_in_order()]
            contents = cls(conditions, parts, _batch_shortfall(work, parts), work)
        else:
            assert isinstance(work, DownloadTask)
            part = Part.of(work, conditions)
            contents = cls(conditions, [part], part.shortfall)
        if out_of_quota and contents.shortfall == Reason.UNFINISHED:
            contents.shortfall = Reason.QUOTA_ENDED
        return contents

    @property
    def has_data(self) -> bool:
        return any(part.snapshot for part in self.parts)

    @property
    def up_to(self) -> datetime | None:
        return min((part.snapshot.started_at for part in self.parts if part.snapshot), default=None)

    @property
    def row_count(self) -> int:
        """Known once the rows have been read."""
        return sum(part.row_count for part in self.parts)

    def row_batches(self) -> Iterator[list[Row]]:
        for part in self.parts:
            batches = rows.row_batches(part.snapshot, self.conditions) if part.snapshot else []
            for batch, replies_not_given in batches:
                part.row_count += len(batch)
                part.replies_not_given += replies_not_given
                yield batch


def _shortfall(snapshot: Snapshot, conditions: Conditions) -> str:
    # Any order can be sorted from YouTube's ranking, and its gap says whether that was cut.
    wanted = replace(conditions.scope, relevance=snapshot.relevance)
    return snapshot.shortfall or ("" if snapshot.scope.covers(wanted) else Reason.NOT_FETCHED)


def _batch_shortfall(batch: Batch, parts: list[Part]) -> str:
    shortfalls = {part.shortfall for part in parts} - {""}
    if not batch.expanded or Reason.UNFINISHED in shortfalls:
        return Reason.OUT_OF_TIME if batch.out_of_time else Reason.UNFINISHED
    if Reason.OUT_OF_TIME in shortfalls:
        return Reason.OUT_OF_TIME
    return Reason.VIDEOS_MISSING if shortfalls or batch.unread_lists else ""
