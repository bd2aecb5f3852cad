"""The stored copy that a watch's check adds a layer to, whoever it was read for.

Each watch builds on the latest copy that has all that its own has. So watches of one video take
turns on one line of layers, and the first to come pays for them all.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta

from django.db.models import Exists, OuterRef, Q, QuerySet

from downloads.models import UNFINISHED, DownloadTask, Purpose, Snapshot, Status
from downloads.models.snapshot import retention
from downloads.queue import deadlines, snapshots

GOLDEN_RATIO = 0.618034  # Its multiples spread evenly between 0 and 1, however many are taken.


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
    joined = set(others.values_list("snapshot", flat=True))
    copies = _whole_copies(unbegun, now)
    wanted = {each.layers[0] for some in copies.values() for each in some if each.layers}
    related = Snapshot.objects.defer("cursor").in_bulk(wanted | {e.previous_id for e in unbegun})
    for snapshot in unbegun:
        found = [] if snapshot.pk in joined else copies[snapshot.video_id]
        _build_on(snapshot, found, related, now)


def not_behind_another(tasks: QuerySet[DownloadTask]) -> Q:
    """Return SQL for the tasks that need not wait for one of these to finish the same read."""
    whole = Q(snapshot__newest=None, snapshot__since=None, purpose=Purpose.WATCH)
    reading = tasks.filter(
        whole,
        video=OuterRef("video"),
        status__in=UNFINISHED,
        not_before=None,
        snapshot__replies=OuterRef("snapshot__replies"),
        snapshot__advanced_at__isnull=False,
        snapshot__finished_at=None,
    )
    return ~Q(whole, Exists(reading), snapshot__advanced_at=None)


def _whole_copies(unbegun: Sequence[Snapshot], now: datetime) -> dict[int, list[Snapshot]]:
    """Return by video the copies that tasks have, with `is_watched` if one is a watch's."""
    holders = DownloadTask.objects.filter(snapshot=OuterRef("pk"), status=Status.SUCCESS)
    found = Snapshot.objects.filter(
        Q(Exists(holders)) | Q(pk__in=[each.previous_id for each in unbegun]),
        video__in=[each.video_id for each in unbegun],
        finished_at__isnull=False,
        started_at__lte=now,
        discarded=False,
        gap="",
    )
    found = found.annotate(is_watched=Exists(holders.filter(purpose=Purpose.WATCH)))
    copies: dict[int, list[Snapshot]] = defaultdict(list)
    for each in found.defer("cursor"):
        copies[each.video_id].append(each)
    return copies


def _build_on(
    snapshot: Snapshot, copies: list[Snapshot], related: Mapping[int, Snapshot], now: datetime
) -> None:
    def bottom(copy: Snapshot) -> Snapshot:
        return related[copy.layers[0]] if copy.layers else copy

    def serves(copy: Snapshot) -> bool:
        is_due = renewal_time(copy.video_id, bottom(copy).read_in_full_at) <= now
        if is_due or copy.scope != snapshot.scope:
            return False
        if own := related.get(snapshot.previous_id or 0):
            return copy.has_rows_of(own) or _is_later(bottom(copy), own)
        # Someone's old download would open comments that have since been removed.
        return vars(copy)["is_watched"] or copy.started_at > now - snapshots.reuse_time()

    base = max(filter(serves, copies), key=lambda each: (each.started_at, each.pk), default=None)
    if base or snapshot.layers:
        snapshot.base, snapshot.layers = base, base.layer_ids if base else []
        snapshot.oldest_data_at = bottom(base).read_in_full_at if base else None
        snapshot.save(update_fields=["base", "layers", "oldest_data_at"])


def _is_later(fetch: Snapshot, copy: Snapshot) -> bool:
    """A quick refresh may be later and yet have older replies, which would undo their edits."""
    return fetch.started_at >= copy.started_at and fetch.read_in_full_at >= copy.read_in_full_at
