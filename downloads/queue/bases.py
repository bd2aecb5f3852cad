"""The stored copy that a watch's check adds a layer to, whoever it was read for.

Each watch builds on the latest copy that has all that its own has. So watches of one video take
turns on one line of layers, and the first to come pays for them all.
"""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from django.db.models import Exists, OuterRef, Q, QuerySet, Value
from django.db.models.functions import Coalesce
from django.db.models.lookups import Exact

from downloads.models import UNFINISHED, DownloadTask, Purpose, Snapshot, Status
from downloads.models.snapshot import retention
from downloads.queue import deadlines, snapshots

GOLDEN_RATIO = 0.618034  # Its multiples spread evenly between 0 and 1, however many are taken.
LONGEST_PERIOD = timedelta(weeks=1)  # Between a watch's checks.
NO_CUT_OFF = {"newest": Value(0), "since": Value(datetime(2000, 1, 1, tzinfo=UTC))}


def renewal_step() -> timedelta:
    """The step is a day, unless copies are kept for fewer than 30."""
    return retention() / 30


def renewal_time(video_id: int, read_at: datetime) -> datetime:
    """Renewals are spread between half a copy's life and a few days before its end."""
    span = max(deadlines.fetch_time() - retention() / 2 - renewal_step(), timedelta())
    return read_at + retention() / 2 + span * (video_id * GOLDEN_RATIO % 1)


def choose_bases(tasks: Sequence[DownloadTask], now: datetime) -> None:
    """Call this as tasks are claimed, since another watch may have read while they waited."""
    own = [e.snapshot for e in tasks if e.is_for_watch and e.quick and e.snapshot]
    if not (unbegun := [each for each in own if not (each.has_begun or each.finished_at)]):
        return
    # A download that has joined a fetch must get all of it anew.
    others = DownloadTask.objects.filter(snapshot__in=unbegun).exclude(pk__in=[e.pk for e in tasks])
    joined, copies = set(others.values_list("snapshot", flat=True)), Copies(unbegun, now)
    for snapshot in unbegun:
        base = None if snapshot.pk in joined else copies.base_for(snapshot)
        if base or snapshot.layers:
            snapshot.base, snapshot.layers = base, base.layer_ids if base else []
            snapshot.oldest_data_at = copies.bottom_of(base).read_in_full_at if base else None
            snapshot.save(update_fields=["base", "layers", "oldest_data_at"])


def not_behind_another(tasks: QuerySet[DownloadTask]) -> Q:
    """Return SQL for the tasks that need not wait for one of these to finish the same reading."""
    reading = tasks.filter(
        *(_is_the_same(f"snapshot__{name}", if_null) for name, if_null in NO_CUT_OFF.items()),
        purpose=Purpose.WATCH,
        video=OuterRef("video"),
        status__in=UNFINISHED,
        snapshot__replies=OuterRef("snapshot__replies"),
        snapshot__advanced_at__isnull=False,
        snapshot__finished_at=None,
    )
    return ~Q(Exists(reading), snapshot__advanced_at=None)


def is_overtaken(stopped: Snapshot) -> bool:
    """If another watch has read the video since, going on would part their layers for weeks."""
    later = Snapshot.objects.filter(
        video=stopped.video_id,
        tasks__purpose=Purpose.WATCH,
        started_at__gt=stopped.started_at,
        finished_at__isnull=False,
        gap="",
    )
    return bool(stopped.base_id) and any(each.scope == stopped.scope for each in later)


class Copies:
    """The whole copies that anyone has of the videos that some snapshots are to read."""

    def __init__(self, unbegun: Sequence[Snapshot], now: datetime) -> None:
        self.now = now
        videos, own = [e.video_id for e in unbegun], [e.previous_id for e in unbegun]
        holders = DownloadTask.objects.filter(video__in=videos, status=Status.SUCCESS)
        whole = Snapshot.objects.filter(
            Q(pk__in=holders.values("snapshot")) | Q(pk__in=own),
            finished_at__isnull=False,
            started_at__lte=now,
            discarded=False,
            gap="",
        )
        self.whole = list(whole.defer("cursor"))
        bottoms = [each.layers[0] for each in self.whole if each.layers]
        self.related = Snapshot.objects.defer("cursor").in_bulk({*bottoms, *own})
        kept_current = holders.filter(
            batch__watch__paused_by="", batch__watch__checked_at__gt=now - LONGEST_PERIOD
        )
        self.watched = set(kept_current.values_list("snapshot", flat=True))

    def base_for(self, snapshot: Snapshot) -> Snapshot | None:
        alike = (
            e for e in self.whole if (e.video_id, e.scope) == (snapshot.video_id, snapshot.scope)
        )
        own = self.related.get(snapshot.previous_id or 0)
        serving = (each for each in alike if self._serves(each, own))
        return max(serving, key=lambda each: (each.started_at, each.pk), default=None)

    def bottom_of(self, copy: Snapshot) -> Snapshot:
        return self.related[copy.layers[0]] if copy.layers else copy

    def _serves(self, copy: Snapshot, own: Snapshot | None) -> bool:
        bottom = self.bottom_of(copy)
        if renewal_time(copy.video_id, bottom.read_in_full_at) <= self.now:
            return False
        if own:
            return copy.has_rows_of(own) or _is_later(bottom, own)
        # Someone's old copy would open comments that have since been removed.
        return copy.pk in self.watched or copy.started_at > self.now - snapshots.reuse_time()


def _is_later(fetch: Snapshot, copy: Snapshot) -> bool:
    """Otherwise it would undo edits. A quick refresh may be later and yet have older replies."""
    began_after = fetch.started_at >= (copy.advanced_at or copy.started_at)
    return began_after and fetch.read_in_full_at >= copy.read_in_full_at


def _is_the_same(field: str, if_null: Value) -> Exact:
    return Exact(Coalesce(field, if_null), Coalesce(OuterRef(field), if_null))
