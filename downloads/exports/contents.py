"""What one file holds: a selection, read a video at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from downloads.comments.selection import Selection
from downloads.exports import rows
from downloads.formats import Row
from downloads.models import Batch, Excerpt, Work
from downloads.reasons import Reason


@dataclass
class Contents:
    selection: Selection
    shortfall: str  # The Reason why the file is partial, or "".
    batch: Batch | None = None
    replies_not_given: int = 0  # Known once the rows have been read, like `row_count`.

    @classmethod
    def of(cls, work: Work, *, out_of_quota: bool = False) -> Self:
        selection = Selection.of(work, work.conditions)
        batch = work if isinstance(work, Batch) else None
        excerpts = selection.excerpts
        shortfall = _batch_shortfall(batch, excerpts) if batch else excerpts[0].shortfall
        is_for_quota = out_of_quota and shortfall == Reason.UNFINISHED
        return cls(selection, Reason.QUOTA_ENDED if is_for_quota else shortfall, batch)

    @property
    def row_count(self) -> int:
        return sum(each.row_count or 0 for each in self.selection.excerpts)

    def row_chunks(self) -> Iterator[list[Row]]:
        for excerpt, of_one_video in self.selection.by_video():
            excerpt.row_count = 0
            if not excerpt.snapshot:
                continue
            self.replies_not_given += of_one_video.replies_not_given()
            for chunk in rows.chunks(of_one_video, excerpt.video):
                excerpt.row_count += len(chunk)
                yield chunk


def _batch_shortfall(batch: Batch, excerpts: list[Excerpt]) -> str:
    shortfalls = {each.shortfall for each in excerpts} - {""}
    if not batch.expanded or Reason.UNFINISHED in shortfalls:
        return Reason.OUT_OF_TIME if batch.out_of_time else Reason.UNFINISHED
    if Reason.OUT_OF_TIME in shortfalls:
        return Reason.OUT_OF_TIME
    return Reason.VIDEOS_MISSING if shortfalls or batch.unread_lists else ""
