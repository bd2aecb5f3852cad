"""The earlier copy that a refresh starts from, and what that is likely to save."""

from collections.abc import Sequence
from dataclasses import asdict
from datetime import datetime
from math import ceil
from typing import NamedTuple

from django.db.models import Case, Max, Q, When

from downloads.links import Kind
from downloads.models import Batch, DownloadTask, Snapshot, Status, Video, Work
from downloads.models.conditions import Conditions
from downloads.models.snapshot import retention
from downloads.queue.estimates import USUAL_ROWS_PER_UNIT
from downloads.youtube.client import COMMENTS_PER_PAGE, VIDEOS_PER_CALL
from downloads.youtube.scope import Scope
from project.chunks import in_chunks


class Cost(NamedTuple):
    units: int
    in_full: int  # For a plain fetch.
    compared_with: datetime | None  # The start of the oldest copy.


def last_of(
    user_id: int,
    video_ids: Sequence[int],
    scope: Scope,
    now: datetime,
    *,
    only_delivered: bool = False,
) -> dict[int, Snapshot]:
    """By video, the person's latest copy, if possible one that is whole and wide enough.

    Those that they have had a file of go first, or `--changes` would leave out what only a watch
    or a cancelled batch has seen. A file made from a share does not open its whole snapshot.
    """
    own = DownloadTask.objects.dated().filter(
        Q(start__gt=now - retention()), user=user_id, status=Status.SUCCESS, stored_only=False
    )
    is_delivered = Q(entries=None) | Q(entries__batch__status=Status.SUCCESS)
    kinds = own.annotate(
        delivered=Case(When(is_delivered, for_watch=False, then=True), default=False)
    )
    # Of copies that are alike in these, only the latest is read.
    alike = [f"snapshot__{name}" for name in ("video", "gap", *asdict(scope))]
    last: dict[int, Snapshot] = {}
    for some in in_chunks(video_ids):
        latest = (
            kinds.filter(video__in=some).values("delivered", *alike).annotate(key=Max("snapshot"))
        )
        candidates = list(latest.values_list("delivered", "key"))
        found = Snapshot.objects.defer("cursor").in_bulk({key for _, key in candidates if key})
        ranks = [
            (serves(found[key], scope), delivered, key)
            for delivered, key in candidates
            if key in found and (delivered or not only_delivered)
        ]
        last |= {found[key].video_id: found[key] for *_, key in sorted(ranks)}
    return last


def last_for(
    request: Work, videos: Sequence[Video], scope: Scope, now: datetime
) -> dict[int, Snapshot]:
    """To a batch that is asked for again, an upload is new even if a watch has fetched it."""
    earlier = Batch.objects.filter(user=request.user_id, status=Status.SUCCESS, for_watch=False)
    is_repeat = (
        isinstance(request, Batch) and earlier.filter(fingerprint=request.fingerprint).exists()
    )
    return last_of(
        request.user_id, [each.pk for each in videos], scope, now, only_delivered=is_repeat
    )


def serves(copy: Snapshot, scope: Scope) -> bool:
    return not copy.is_short and copy.scope.covers(scope)


def successor(
    video: Video, scope: Scope, now: datetime, previous: Snapshot | None, *, carries: bool = True
) -> Snapshot:
    """A refresh's snapshot, not yet saved."""
    return Snapshot(
        video=video,
        started_at=now,
        is_refresh=True,
        previous=previous,
        compared_with=previous.started_at if previous else None,
        carries=carries and _can_carry(previous, scope, now),
        **asdict(scope),
    )


def likely_cost(work: Work, videos: Sequence[Video], now: datetime) -> Cost:
    """Of refreshing it, if little has changed."""
    scope = (work.readable_conditions or Conditions()).scope
    last = last_for(work, videos, scope, now)
    lists = sum(each.kind != Kind.VIDEO for each in work.sources)
    overhead = ceil(len(videos) / VIDEOS_PER_CALL) * (1 + bool(lists)) + lists
    costs = [_cost(each, last.get(each.pk), scope, now) for each in videos]
    return Cost(
        overhead + sum(each.units for each in costs),
        overhead + sum(each.in_full for each in costs),
        min((each.started_at for each in last.values()), default=None),
    )


def _cost(video: Video, copy: Snapshot | None, scope: Scope, now: datetime) -> Cost:
    if not copy:
        units = max(ceil((video.comment_count or 0) / USUAL_ROWS_PER_UNIT), 1)
        return Cost(units, units, None)
    threads = min(copy.thread_count, scope.newest or copy.thread_count)
    pages = max(ceil(threads / COMMENTS_PER_PAGE), 1)
    share = threads / copy.thread_count if scope.replies and copy.thread_count else 0
    in_full = max(round((copy.units + copy.units_saved - 1) * share), pages)  # Less its look-up.
    return Cost(pages if _can_carry(copy, scope, now) else in_full, in_full, copy.started_at)


def _can_carry(previous: Snapshot | None, scope: Scope, now: datetime) -> bool:
    return bool(previous and previous.replies and scope.replies and now < previous.half_life_at)
