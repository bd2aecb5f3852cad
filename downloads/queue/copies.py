"""The earlier copy that a refresh starts from, and what that is likely to save."""

from collections.abc import Sequence
from dataclasses import asdict
from datetime import datetime
from math import ceil
from typing import NamedTuple

from django.db.models import F, Q

from downloads.links import Kind
from downloads.models import Batch, Snapshot, Status, Video, Work
from downloads.models.conditions import Conditions
from downloads.queue.estimates import USUAL_ROWS_PER_UNIT
from downloads.youtube.client import COMMENTS_PER_PAGE, VIDEOS_PER_CALL
from downloads.youtube.scope import Scope
from project.chunks import in_chunks


class Cost(NamedTuple):
    units: int
    in_full: int  # For a plain fetch.
    compared_with: datetime | None  # The start of the oldest copy.


def last_of(
    user_id: int, video_ids: Sequence[int], scope: Scope, now: datetime
) -> dict[int, Snapshot]:
    """By video, the person's latest copy that is whole and wide enough, or else their latest.

    One that a watch made comes last, or `--changes` would leave out what only the watch has seen.
    """
    in_downloads = Q(tasks__user=user_id, tasks__status=Status.SUCCESS, tasks__for_watch=False)
    in_watches = Q(tasks__user=user_id, tasks__for_watch=True)
    in_files = Q(excerpts__batch__user=user_id, excerpts__last_comment=F("last_comment"))
    last: dict[int, Snapshot] = {}
    for some in in_chunks(video_ids):
        stored = Snapshot.objects.filter(video__in=some, discarded=False, finished_at__isnull=False)
        for sources in ([in_watches], [in_downloads, in_files]):
            found = {each for source in sources for each in stored.filter(source).defer("cursor")}
            usable = (each for each in found if now < each.expires_at)
            ranked = sorted(
                usable, key=lambda each: (serves(each, scope), each.started_at, each.pk)
            )
            last |= {each.video_id: each for each in ranked}
    return last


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
    last = last_of(work.user_id, [each.pk for each in videos], scope, now)
    lists = (
        [each for each in work.sources if each.kind != Kind.VIDEO]
        if isinstance(work, Batch)
        else []
    )
    overhead = ceil(len(videos) / VIDEOS_PER_CALL) * (1 + bool(lists)) + len(lists)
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
