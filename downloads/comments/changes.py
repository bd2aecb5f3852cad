"""What refreshes have found: the comments that changed, and how the copies were come by."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple, Self

from django.db.models import QuerySet

from downloads.models import ChangeSet, Excerpt, Snapshot, Watch
from downloads.models.conditions import Change, Filters
from downloads.models.watch import WatchQuerySet
from downloads.reasons import Reason
from project.chunks import in_chunks


class Removed(NamedTuple):
    snapshot_id: int
    comment_id: str
    parent_id: str


class Counts(NamedTuple):
    """None stands where nothing was found, and not everything was looked at."""

    new: int | None = 0
    edited: int | None = 0
    removed: int | None = 0

    @property
    def total(self) -> int | None:
        return sum(filter(None, self)) or self.new

    @property
    def by_kind(self) -> list[tuple[Change, int | None]]:
        return list(zip(Change, self, strict=True))

    def of_a_part(self) -> "Counts":
        return Counts(*(each or None for each in self))


@dataclass
class Changes:
    """A comment that is both new and edited is new."""

    new: set[int] = field(default_factory=set)  # Keys of rows.
    edited: set[int] = field(default_factory=set)
    removed: list[Removed] = field(default_factory=list)
    snapshot_ids: set[int] = field(default_factory=set)  # Those with any.

    @classmethod
    def read(cls, excerpts: Sequence[Excerpt], after: datetime | None) -> Self:
        changes = cls()
        refreshed = {
            each.snapshot.pk: each
            for each in excerpts
            if each.snapshot and each.snapshot.is_refresh
        }
        for some in in_chunks(list(refreshed)):
            for found in ChangeSet.objects.filter(snapshot__in=some).since(after).order_by("pk"):
                changes._add(found, refreshed[found.snapshot_id])
        changes.edited -= changes.new
        return changes

    def keys(self, filters: Filters) -> set[int]:
        kinds = {Change.NEW: self.new, Change.EDITED: self.edited}
        return set().union(*(keys for kind, keys in kinds.items() if filters.takes(kind)))

    def kind_of(self, key: int) -> Change | None:
        return Change.NEW if key in self.new else Change.EDITED if key in self.edited else None

    def _add(self, found: ChangeSet, excerpt: Excerpt) -> None:
        self.snapshot_ids.add(found.snapshot_id)
        if found.kind != Change.REMOVED:
            keys = self.new if found.kind == Change.NEW else self.edited
            keys.update(each for each in found.members if each <= excerpt.last_comment)
        elif excerpt.shortfall != Reason.UNFINISHED:
            self.removed += (Removed(found.snapshot_id, *ids) for ids in found.members)


@dataclass(frozen=True)
class Provenance:
    """How some snapshots were fetched, as pages, `About` and the terminal tell it."""

    snapshots: Sequence[Snapshot]

    def counts(self, found: Counts, after: datetime | None) -> Counts:
        """A watch reads a copy again only once its count has moved, which new comments do."""
        read = [each for each in self.snapshots if not _ended_by(each, after)]
        has_carried = [each for each in read if each.carried_from]
        # A layer has read on until new comments explained the count.
        if any(not e.layers for e in has_carried) or any(_has_forgotten(e, after) for e in read):
            return found.of_a_part()
        if has_carried or len(read) < len(self.snapshots):
            return found.of_a_part()._replace(new=found.new)
        return found._replace(removed=found.removed or None) if self.hides_removals else found

    @property
    def compared_with(self) -> datetime | None:
        return min(filter(None, (each.compared_with for each in self.snapshots)), default=None)

    @property
    def plain_count(self) -> int:
        """Count the videos that had no earlier copy."""
        return sum(not each.compared_with for each in self.snapshots)

    @property
    def hides_removals(self) -> bool:
        return any(each.hides_removals for each in self.snapshots)

    @property
    def carried_count(self) -> int:
        return sum(each.carried_count for each in self.snapshots)

    @property
    def carried_threads(self) -> int:
        return sum(each.carried_threads for each in self.snapshots)

    @property
    def carried_from(self) -> datetime | None:
        return min(filter(None, (each.carried_from for each in self.snapshots)), default=None)

    @property
    def read_in_full_at(self) -> datetime | None:
        return min((each.read_in_full_at for each in self.snapshots), default=None)

    @property
    def units(self) -> int:
        return sum(each.units for each in self.snapshots)

    @property
    def units_saved(self) -> int:
        return sum(each.units_saved for each in self.snapshots)

    @property
    def latest(self) -> datetime | None:
        """Return when the last of the snapshots' changes was noticed."""
        return max(filter(None, (each.finished_at for each in self.snapshots)), default=None)


def unseen_by_watch(watches: WatchQuerySet) -> dict[int, Counts]:
    """Count what each watch has found since its owner last looked."""
    new, edits, removed = (watches.count_unseen(kind) if watches else {} for kind in Change)
    return {
        each.pk: Counts(
            new.get(each.pk, 0),
            _count_edited(each) if edits.get(each.pk) else 0,
            removed.get(each.pk, 0),
        )
        for each in watches
    }


def _count_edited(watch: Watch) -> int:
    """Edits cannot be added up: a comment may have several, or be new as well."""
    videos: QuerySet[Any] = watch.videos.with_copy()
    unseen = ChangeSet.objects.since(watch.seen_until)
    edits = unseen.filter(kind=Change.EDITED, snapshot__in=videos.values("copy"))
    new = unseen.filter(kind=Change.NEW, snapshot__in=edits.values("snapshot"))
    edited = {key for each in edits for key in each.members}
    return len(edited.difference(*(each.members for each in new)))


def _has_forgotten(snapshot: Snapshot, moment: datetime | None) -> bool:
    return bool(moment and snapshot.unseen_since and moment < snapshot.unseen_since)


def _ended_by(snapshot: Snapshot, moment: datetime | None) -> bool:
    return bool(moment and snapshot.finished_at and snapshot.finished_at <= moment)
