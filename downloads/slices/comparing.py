"""Finds how a refresh differs from the snapshot before it, a page at a time."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any

from django.db.models import Exists, OuterRef

from downloads.models import ChangeSet, Snapshot
from downloads.models.conditions import Change
from downloads.models.snapshot import retention
from downloads.slices.storing import Row
from project.chunks import in_chunks

# A change, and when an earlier snapshot noticed it.
Mark = tuple[str, datetime | None]
Ids = tuple[str, str]  # A comment's, and its parent's.


@dataclass
class Findings:
    marked: dict[Mark, list[str]] = field(default_factory=lambda: defaultdict(list))
    # These two come with the last page. None: it cannot be told.
    missing: list[Ids] | None = None
    removed_earlier: dict[datetime, list[Ids]] = field(default_factory=dict)


class Comparison:
    """`examine` does the reading, before the queue is locked for `record`."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.unstored: dict[str, Row] = {}

    def examine(self, rows: list[Row], *, is_last: bool) -> Findings:
        self.unstored |= {row.comment_id: row for row in rows}
        findings, before = Findings(), self._before(rows)
        for row in rows:
            for mark in (
                self._by_dates(row)
                if before is None
                else self._marks(row, before.get(row.comment_id))
            ):
                findings.marked[mark].append(row.comment_id)
        if is_last:
            findings.missing = self._missing()
            findings.removed_earlier = self._removed_earlier()
        return findings

    def record(self, findings: Findings, keys: Mapping[str, int]) -> None:
        """`keys` are those of the rows just added. The caller saves the snapshot."""
        snapshot = self.snapshot
        self.unstored.clear()
        sets: dict[Mark, list[Any]] = {
            mark: [keys[each] for each in ids if each in keys]
            for mark, ids in findings.marked.items()
        }
        if findings.missing is not None and not snapshot.shortfall:
            snapshot.tells_removals = True
            sets[Change.REMOVED, None] = findings.missing
        for noticed_at, ids in findings.removed_earlier.items():
            snapshot.take_over(noticed_at)
            sets[Change.REMOVED, noticed_at] = ids
        ChangeSet.objects.bulk_create(
            ChangeSet(snapshot=snapshot, kind=kind, noticed_at=at, count=len(some), members=some)
            for (kind, at), some in sets.items()
            if some
        )

    def _before(self, rows: list[Row]) -> dict[str, tuple[int, str]] | None:
        """The key and the text that each had in the previous snapshot. None if there is none."""
        if not (previous := self.snapshot.previous):
            return None
        found = {}
        for some in in_chunks([row.comment_id for row in rows]):
            stored = previous.comments.filter(comment_id__in=some)
            for id_, key, text in stored.values_list("comment_id", "pk", "text"):
                found[id_] = key, text
        return found if previous.is_still_stored() else None

    def _by_dates(self, row: Row) -> list[Mark]:
        """Of a previous snapshot that has expired meanwhile, only the date is left."""
        since = self.snapshot.compared_with
        if not since or row.published_at >= since:
            return [(Change.NEW, None)]
        return [(Change.EDITED, None)] if row.updated_at >= since else []

    def _marks(self, row: Row, before: tuple[int, str] | None) -> list[Mark]:
        if not before:
            return [(Change.NEW, None)]
        key, text = before
        unseen = self._unseen_marks.get(key, [])
        return unseen if text == row.text else [*unseen, (Change.EDITED, None)]

    @cached_property
    def _unseen(self) -> list[Any]:
        """The previous snapshot's changes that a watch has yet to show or to mail."""
        previous, since = self.snapshot.previous, self.snapshot.unseen_since
        if not (previous and since):
            return []
        return list(ChangeSet.objects.filter(snapshot=previous).noticed_after(since))

    @cached_property
    def _unseen_marks(self) -> dict[int, list[Mark]]:
        marks = defaultdict(list)
        for each in self._unseen:
            for key in each.members if each.kind != Change.REMOVED else ():
                marks[key].append((each.kind, each.noticed))
        return marks

    def _removed_earlier(self) -> dict[datetime, list[Ids]]:
        """Like replies, ids are passed on for only half the time that they may be kept."""
        too_old = self.snapshot.started_at - retention() / 2
        return {
            each.noticed: self._not_back(each.members)
            for each in self._unseen
            if each.kind == Change.REMOVED and each.noticed > too_old
        }

    def _not_back(self, removed: list[Ids]) -> list[Ids]:
        back = set(self.unstored)
        for some in in_chunks([id_ for id_, _ in removed]):
            stored = self.snapshot.comments.filter(comment_id__in=some)
            back.update(stored.values_list("comment_id", flat=True))
        return [ids for ids in removed if ids[0] not in back]

    def _missing(self) -> list[Ids] | None:
        snapshot, previous = self.snapshot, self.snapshot.previous
        if not previous or previous.shortfall or previous.scope != snapshot.scope:
            return None
        is_stored = Exists(snapshot.comments.filter(comment_id=OuterRef("comment_id")))
        rows = previous.comments.filter(~is_stored)
        fields = ("pk", "comment_id", "parent_id", "published_at")
        gone = [each for each in sorted(rows.values_list(*fields)) if each[1] not in self.unstored]
        edge = self._edge()
        pushed_out = {id_ for _, id_, parent, time in gone if edge and not parent and time <= edge}
        missing = [(id_, parent) for _, id_, parent, _ in gone if (parent or id_) not in pushed_out]
        return missing if previous.is_still_stored() else None

    def _edge(self) -> datetime | None:
        """The time of the last of "the newest N" threads. Nothing is known of older ones."""
        if not (newest := self.snapshot.newest):
            return None
        threads = self.snapshot.comments.filter(parent_id="")
        times = dict(threads.values_list("comment_id", "published_at"))
        times |= {id_: row.published_at for id_, row in self.unstored.items() if not row.parent_id}
        return sorted(times.values())[-newest] if len(times) >= newest else None
