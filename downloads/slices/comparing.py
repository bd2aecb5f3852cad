"""Finds how a refresh differs from the snapshot before it, a page at a time."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from datetime import datetime
from functools import cached_property
from typing import Any, NamedTuple

from downloads.models import ChangeSet, Comment, Snapshot
from downloads.models.conditions import Change
from downloads.models.snapshot import IDS_PER_QUERY, retention
from downloads.slices.removals import Ids
from downloads.slices.storing import CommentRow
from project.chunks import in_chunks


class Mark(NamedTuple):
    """What the comments of one ChangeSet have in common."""

    kind: str
    noticed_at: datetime | None = None
    new_at: datetime | None = None


Marked = dict[Mark, list[str]]  # The ids of comments.
Keyed = list[tuple[Mark, list[Any]]]  # The members of ChangeSets.


class Comparison:
    """`examine` does the reading, before the queue is locked for `record`."""

    def __init__(self, snapshot: Snapshot, now: datetime) -> None:
        self.snapshot, self.now = snapshot, now
        # Whether the earlier copy would have had the latest thread's rows, had they been there.
        self._is_covered = False

    def examine(self, rows: list[CommentRow]) -> Marked:
        """Each thread's row comes before those of its replies."""
        marked = defaultdict(list)
        for comment_id, marks in self._marks(rows):
            for mark in marks:
                marked[mark].append(comment_id)
        return marked

    def record(self, marked: Marked, keys: Mapping[str, int]) -> None:
        """`keys` are those of the rows just added."""
        self.save(_keyed(marked, keys))

    def examine_layers(self, check: Callable[[], None]) -> Keyed:
        """Return the changes of a copy whose rows are all stored. Shared rows keep their marks."""
        snapshot, previous, found = self.snapshot, self.snapshot.previous, []
        if previous and snapshot.has_rows_of(previous):
            replaced = set(previous.comments_apart_from(snapshot).values_list("pk", flat=True))
            found = [
                (Mark(each.kind, each.noticed), [k for k in each.members if k not in replaced])
                for each in self._earlier_sets
                if each.kind != Change.REMOVED
            ]
        others = snapshot.comments_apart_from(previous).values_list("pk", flat=True)
        for some in in_chunks(array("q", sorted(others)), IDS_PER_QUERY):
            check()
            rows: list[Any] = sorted(Comment.objects.filter(pk__in=some).values_list(named=True))
            found += _keyed(self.examine(rows), {each.comment_id: each.id for each in rows})
        return found

    def record_removals(self, removed: list[Ids] | None) -> None:
        """The caller saves the snapshot."""
        self.snapshot.tells_removals = removed is not None
        sets: dict[Mark, list[Any]] = defaultdict(list)
        new_at = self._when_new(removed or [])
        for ids in removed or []:
            sets[Mark(Change.REMOVED, new_at=new_at.get(ids[0]))].append(ids)
        for each in self._removed_earlier():
            self.snapshot.note_data_from(each.noticed)
            sets[Mark(each.kind, each.noticed, each.new_at)] += self._not_back(each.members)
        self.save(list(sets.items()))

    def save(self, sets: Keyed) -> None:
        snapshot = self.snapshot
        ChangeSet.objects.bulk_create(
            ChangeSet(snapshot=snapshot, count=len(some), members=some, **mark._asdict())
            for mark, some in sets
            if some
        )

    def _marks(self, rows: list[CommentRow]) -> Iterator[tuple[str, list[Mark]]]:
        before, previous = self._before(rows), self.snapshot.previous
        for row in rows:
            if before is None or not previous:
                self._is_covered = False
            elif row.parent_id:
                self._is_covered = self._is_covered and previous.replies
            else:
                self._is_covered = self._covers(row.published_at, is_held=row.comment_id in before)
            if before and (earlier := before.get(row.comment_id)):
                yield row.comment_id, self._by_text(row, *earlier)
            elif self._is_covered:
                yield row.comment_id, [Mark(Change.NEW)]
            else:
                yield row.comment_id, self._by_dates(row)

    def _covers(self, thread_time: datetime, *, is_held: bool) -> bool:
        return bool(self._earlier_period and (is_held or self._earlier_period(thread_time)))

    @cached_property
    def _earlier_period(self) -> Callable[[datetime], bool] | None:
        """Return None if the earlier copy may lack any comment, as a partial one may."""
        previous = self.snapshot.previous
        if not previous or previous.shortfall or previous.hides_removals:
            return None
        return previous.period()

    def _before(self, rows: list[CommentRow]) -> dict[str, tuple[int, str]] | None:
        """Return each row's key and text in the previous snapshot, or None if that is gone."""
        if not (previous := self.snapshot.previous):
            return None
        found = {}
        for some in in_chunks([row.comment_id for row in rows], IDS_PER_QUERY):
            stored = previous.all_comments.filter(comment_id__in=some)
            for id_, key, text in stored.values_list("comment_id", "pk", "text"):
                found[id_] = key, text
        return found if previous.is_still_stored() else None

    def _by_dates(self, row: CommentRow) -> list[Mark]:
        """Where the earlier copy did not look, or has expired, only its date can be gone by."""
        began = self.snapshot.compared_with and self.snapshot.new_since
        since = began.replace(microsecond=0) if began else None  # As YouTube gives its times.
        if not since or row.published_at >= since:
            return [Mark(Change.NEW)]
        return [Mark(Change.EDITED)] if row.updated_at >= since else []

    def _by_text(self, row: CommentRow, key: int, text: str) -> list[Mark]:
        earlier = self._earlier_marks.get(key, [])
        return earlier if text == row.text else [*earlier, Mark(Change.EDITED)]

    @cached_property
    def _earlier_sets(self) -> list[Any]:
        """Return the earlier changes that a watch has yet to tell, or that links may show."""
        previous, since = self.snapshot.previous, self.snapshot.unseen_since
        if not (previous and since):
            return []
        since = min(since, self.now - retention())
        return list(ChangeSet.objects.filter(snapshot=previous).noticed_after(since))

    @cached_property
    def _earlier_marks(self) -> dict[int, list[Mark]]:
        marks = defaultdict(list)
        for each in self._earlier_sets:
            for key in each.members if each.kind != Change.REMOVED else ():
                marks[key].append(Mark(each.kind, each.noticed))
        return marks

    def _when_new(self, removed: list[Ids]) -> dict[str, datetime | None]:
        """Return by id when a watch found each comment new, or None if that was not lately."""
        if not (self.snapshot.previous and self._earlier_sets):
            return {}
        found = {}
        for some in in_chunks([id_ for id_, _ in removed], IDS_PER_QUERY):
            stored = self.snapshot.previous.all_comments.filter(comment_id__in=some)
            for id_, key in stored.values_list("comment_id", "pk"):
                marks = self._earlier_marks.get(key, [])
                found[id_] = next((e.noticed_at for e in marks if e.kind == Change.NEW), None)
        return found

    def _removed_earlier(self) -> list[Any]:
        """Like replies, ids are passed on for only half the time that they may be kept."""
        half_life_ago = self.now - retention() / 2
        too_old = max(half_life_ago, self.snapshot.unseen_since or half_life_ago)
        removals = (each for each in self._earlier_sets if each.kind == Change.REMOVED)
        return [each for each in removals if each.noticed > too_old]

    def _not_back(self, removed: list[Ids]) -> list[Ids]:
        back = set[str]()
        for some in in_chunks([id_ for id_, _ in removed], IDS_PER_QUERY):
            stored = self.snapshot.all_comments.filter(comment_id__in=some)
            back.update(stored.values_list("comment_id", flat=True))
        return [ids for ids in removed if ids[0] not in back]


def _keyed(marked: Marked, keys: Mapping[str, int]) -> Keyed:
    return [(mark, [keys[each] for each in ids if each in keys]) for mark, ids in marked.items()]
