"""The earlier copy that a refresh is compared with, and what that is likely to save.

Downloads with the same links, scope, filters and pseudonyms are a series. Each series goes on from
its own last run, or one would use up the changes that another has yet to report.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from datetime import datetime
from enum import IntEnum
from math import ceil
from typing import NamedTuple

from django.db.models import Case, Max, Q, When

from downloads.links import Kind
from downloads.models import DownloadTask, Excerpt, Purpose, Snapshot, Status, Video
from downloads.models.conditions import Conditions
from downloads.models.snapshot import retention
from downloads.models.task import BUILT_IN_ACCOUNT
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
    """Return by video the copy that a new watch begins from. A delivered one goes first."""
    is_delivered = Q(batch=None) | Q(batch__status=Status.SUCCESS)
    rank = Case(When(is_delivered, purpose=Purpose.FETCH, then=1), default=0)
    return _best(user_id, [each.pk for each in videos], scope, now, rank)


def last_before(
    asked_at: datetime,
    like: DownloadTask,
    videos: Sequence[Video],
    scope: Scope,
    now: datetime,
    at_hand: Iterable[Snapshot] = (),
) -> dict[int, Snapshot]:
    """Return by video the copy that a refresh like this, asked for then, is compared with."""
    video_ids = [each.pk for each in videos]
    rank = _rank_of_tasks(like, video_ids, asked_at)
    return _best(like.user_id, video_ids, scope, now, rank, at_hand)


def _best(
    user_id: int,
    video_ids: Sequence[int],
    scope: Scope,
    now: datetime,
    rank: Case,
    at_hand: Iterable[Snapshot] = (),
) -> dict[int, Snapshot]:
    """Prefer a copy that is whole and wide enough, then the highest rank, then the latest.

    A file made from a share does not open its whole snapshot. Those at hand are not read again.
    """
    own = DownloadTask.objects.filter(user=user_id, status=Status.SUCCESS).dated()
    own = own.filter(Q(start__gt=now - retention())).exclude(purpose=Purpose.FILE)
    # Of copies that are alike in these, only the latest is read.
    alike = [f"snapshot__{name}" for name in ("video", "gap", *asdict(scope))]
    best: dict[int, Snapshot] = {}
    found = {each.pk: each for each in at_hand}
    for some in in_chunks(video_ids):
        groups = own.filter(video__in=some).annotate(rank=rank).values("rank", *alike)
        candidates = list(groups.annotate(key=Max("snapshot")).values_list("rank", "key"))
        unread = {key for _, key in candidates if key and key not in found}
        found |= Snapshot.objects.defer("cursor").in_bulk(unread)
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
    """Return a refresh's snapshot, which is not saved yet."""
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
    is_behind = previous.is_refresh and previous.is_short
    return previous.new_since if is_behind else previous.all_threads_read_at


def likely_cost(task: DownloadTask, excerpts: Sequence[Excerpt], now: datetime) -> Cost:
    """Estimate what refreshing the task costs, if little has changed."""
    scope = (task.readable_conditions or Conditions()).scope
    videos = [each.video for each in excerpts]
    own = filter(None, (each.snapshot for each in excerpts))
    last = last_before(now, task, videos, scope, now, at_hand=own)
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


class Rank(IntEnum):
    """In the lower two ranks, the earlier file had all comments that the new filters pass."""

    OTHER_LINKS = 1
    SAME_LINKS = 2
    SAME_SERIES = 3
    LAST_RUN = 4  # An older one may have been retried since.


# No command has written such a refresh, and nobody is meant to open it on the site.
UNDELIVERED = Q(refresh=True, awaited=True) & (
    Q(no_wait=False) | Q(user__username=BUILT_IN_ACCOUNT)
)


def _rank_of_tasks(download: DownloadTask, video_ids: Sequence[int], asked_at: datetime) -> Case:
    """Return SQL that ranks the owner's tasks, and is null for those that do not count."""
    earlier = DownloadTask.objects.downloads().filter(
        Q(video=None) | Q(video__in=video_ids),
        ~UNDELIVERED,
        user=download.user_id,
        task_create_time__lt=asked_at,
        status=Status.SUCCESS,
        purpose=Purpose.FETCH,
    )
    earlier = earlier.only("task_conditions", "fingerprint", "stored_video_scope")
    keys = _by_rank(download, earlier.order_by("task_create_time", "pk"))
    # To a batch that is asked for again, an upload is new even if it was downloaded by itself.
    is_repeat = download.is_batch and (keys[Rank.SAME_LINKS] or keys[Rank.SAME_SERIES])
    return Case(
        *(
            When(Q(pk__in=keys[rank]) | Q(batch__in=keys[rank]), then=int(rank))
            for rank in reversed(Rank)
            if rank > Rank.OTHER_LINKS or not is_repeat
        )
    )


def _by_rank(download: DownloadTask, earlier: Iterable[DownloadTask]) -> dict[Rank, list[int]]:
    keys, asked = defaultdict(list), download.readable_conditions or Conditions()
    wide_enough = [_parsed_filters(each) for each in (Conditions(), asked.without_changes())]
    links = download.fingerprint or download.own_fingerprint, download.video_scope
    series = _parsed_filters(asked), asked.pseudonyms_of
    for other in earlier:
        own = other.readable_conditions
        if not own or _parsed_filters(own.without_changes()) not in wide_enough:
            continue
        if own.scope != asked.scope or (other.fingerprint, other.video_scope) != links:
            rank = Rank.OTHER_LINKS
        elif (_parsed_filters(own), own.pseudonyms_of) != series:
            rank = Rank.SAME_LINKS
        else:
            rank = Rank.SAME_SERIES
        keys[rank].append(other.pk)
    keys[Rank.LAST_RUN] = keys[Rank.SAME_SERIES][-1:]
    return keys


def _parsed_filters(conditions: Conditions) -> list[object]:
    """Two spellings of one query must compare equal, and a series goes on when more is muted."""
    return [
        (replace(each.as_typed(), query=""), each.text_query) for each in conditions.all_filters
    ]
