"""The earlier copy that a refresh starts from, and what that is likely to save."""

from collections.abc import Sequence
from dataclasses import asdict
from datetime import datetime
from math import ceil
from typing import NamedTuple

from django.db.models import Case, Max, Q, When

from downloads.links import Kind
from downloads.models import DownloadTask, Purpose, Snapshot, Status, Video
from downloads.models.conditions import Conditions
from downloads.models.snapshot import retention
from downloads.queue import series
from downloads.queue.estimates import USUAL_ROWS_PER_UNIT
from downloads.youtube.client import COMMENTS_PER_PAGE, VIDEOS_PER_CALL
from downloads.youtube.scope import Scope
from project.chunks import in_chunks


class Cost(NamedTuple):
    quick: int
    units: int
    compared_with: datetime | None  # The start of the oldest copy.


def last_of(
    user_id: int, videos: Sequence[Video], scope: Scope, now: datetime
) -> dict[int, Snapshot]:
    """By video, what a new watch begins from. One that its owner has had a file of is first."""
    is_delivered = Q(batch=None) | Q(batch__status=Status.SUCCESS)
    rank = Case(When(is_delivered, purpose=Purpose.FETCH, then=1), default=0)
    return _best(user_id, [each.pk for each in videos], scope, now, rank)


def last_for(
    task: DownloadTask, videos: Sequence[Video], scope: Scope, now: datetime
) -> dict[int, Snapshot]:
    """By video, what a refresh is held against. Its retry goes by what was there before it too."""
    return _last_before(task.download.task_create_time, task.download, videos, scope, now)


def _last_before(
    asked_at: datetime, like: DownloadTask, videos: Sequence[Video], scope: Scope, now: datetime
) -> dict[int, Snapshot]:
    video_ids = [each.pk for each in videos]
    rank = series.rank_of_tasks(like, video_ids, asked_at)
    return _best(like.user_id, video_ids, scope, now, rank)


def _best(
    user_id: int, video_ids: Sequence[int], scope: Scope, now: datetime, rank: Case
) -> dict[int, Snapshot]:
    """One that is whole and wide enough, then the highest rank, then the latest.

    A file made from a share does not open its whole snapshot.
    """
    own = DownloadTask.objects.filter(user=user_id, status=Status.SUCCESS).dated()
    own = own.filter(Q(start__gt=now - retention())).exclude(purpose=Purpose.FILE)
    # Of copies that are alike in these, only the latest is read.
    alike = [f"snapshot__{name}" for name in ("video", "gap", *asdict(scope))]
    best: dict[int, Snapshot] = {}
    for some in in_chunks(video_ids):
        groups = own.filter(video__in=some).annotate(rank=rank).values("rank", *alike)
        candidates = list(groups.annotate(key=Max("snapshot")).values_list("rank", "key"))
        found = Snapshot.objects.defer("cursor").in_bulk({key for _, key in candidates if key})
        in_order = sorted(
            (serves(found[key], scope), place, key)
            for place, key in candidates
            if key in found and place is not None
        )
        best |= {found[key].video_id: found[key] for *_, key in in_order}
    return best


def serves(copy: Snapshot, scope: Scope) -> bool:
    return not copy.is_short and copy.scope.covers(scope)


def successor(
    task: DownloadTask, video: Video, scope: Scope, now: datetime, previous: Snapshot | None
) -> Snapshot:
    """A refresh's snapshot, not yet saved."""
    return Snapshot(
        video=video,
        started_at=now,
        is_refresh=True,
        previous=previous,
        compared_with=previous.started_at if previous else None,
        new_since=_new_since(task, now, previous),
        carries=(task.quick or task.is_for_watch) and _can_carry(previous, scope, now),
        **asdict(scope),
    )


def _new_since(task: DownloadTask, now: datetime, previous: Snapshot | None) -> datetime | None:
    """What a partial refresh missed has not been reported, so it is still new to the next."""
    if not previous:
        return None if task.is_for_watch or task.conditions.asks_for_changes else now
    return previous.new_since if previous.is_refresh and previous.is_short else previous.started_at


def likely_cost(task: DownloadTask, videos: Sequence[Video], now: datetime) -> Cost:
    """Of refreshing it, if little has changed."""
    scope = (task.readable_conditions or Conditions()).scope
    last = _last_before(now, task, videos, scope, now)
    lists = sum(each.kind != Kind.VIDEO for each in task.sources)
    overhead = ceil(len(videos) / VIDEOS_PER_CALL) * (1 + bool(lists)) + lists
    costs = [_cost(each, last.get(each.pk), scope, now) for each in videos]
    return Cost(
        overhead + sum(each.quick for each in costs),
        overhead + sum(each.units for each in costs),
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
    if not previous or previous.is_short:
        return False
    return previous.replies and scope.replies and now < previous.half_life_at
