"""Which fetch a task uses. It is the only thing that requests share."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import Exists, OuterRef, Q, QuerySet

from downloads.models import UNFINISHED, DownloadTask, Snapshot, Video, Work
from downloads.queue import copies
from downloads.youtube.scope import Scope
from project.database.bulk import create_all

# A fetch that only waits for quota moves every day. One whose `export` was never rerun does not.
ABANDONED_AFTER = timedelta(days=2)


def choose_for(work: Work, videos: Sequence[Video], scope: Scope, now: datetime) -> list[Snapshot]:
    """A snapshot for each video of a request. The caller holds the queue's lock."""
    if work.for_watch:  # It would take the changes in another's refresh for its own news.
        return _choose(_joinable(now).filter(is_refresh=False), videos, scope, now, fresh=False)
    if not work.refresh:
        return _choose(_joinable(now), videos, scope, now, fresh=work.fresh)
    under_way = {} if work.fresh else _own_refreshes(work.user_id, videos, scope, now)
    last = copies.last_for(work, videos, scope, now)
    chosen = [
        under_way.get(each.pk)
        or copies.successor(each, scope, now, last.get(each.pk), carries=not work.fresh)
        for each in videos
    ]
    create_all([each for each in chosen if not each.pk])
    return chosen


def _own_refreshes(
    user_id: int, videos: Sequence[Video], scope: Scope, now: datetime
) -> dict[int, Snapshot]:
    """Their changes are this person's, so only another request of theirs can join one."""
    theirs = Q(tasks__user=user_id, tasks__refresh=True, tasks__for_watch=False, video__in=videos)
    found = Snapshot.objects.filter(theirs, _is_going_on(now), is_refresh=True).order_by("pk")
    return {each.video_id: each for each in found if each.scope == scope and not each.is_short}


def _choose(
    recent: QuerySet[Snapshot], videos: Sequence[Video], scope: Scope, now: datetime, *, fresh: bool
) -> list[Snapshot]:
    joinable = defaultdict(list)
    for copy in recent.filter(video__in=videos):
        joinable[copy.video_id].append(copy)
    chosen = []
    for video in videos:
        found = _newest_for(scope, joinable[video.pk])
        is_usable = found and not (fresh and found.has_begun)
        chosen.append(
            found if found and is_usable else Snapshot(video=video, started_at=now, **asdict(scope))
        )
    if fresh:  # Until it begins, this is the earliest start that will do for its tasks.
        Snapshot.objects.filter(pk__in=[each.pk for each in chosen if each.pk]).update(
            started_at=now
        )
    create_all([each for each in chosen if not each.pk])
    return chosen


def reusable_snapshot(youtube_id: str, scope: Scope, now: datetime) -> Snapshot | None:
    """The newest fetch that a new task can join."""
    return _newest_for(scope, _joinable(now).filter(video__youtube_id=youtube_id))


def has_rival() -> Exists:
    """Whether a task's video has a snapshot besides its own."""
    return Exists(Snapshot.objects.filter(video=OuterRef("video")).exclude(pk=OuterRef("snapshot")))


def further_than_its_own(task: DownloadTask, scope: Scope) -> Snapshot | None:
    """Another fetch that has finished or got ahead while the task waited, and so spares it work."""
    if task.refresh or task.for_watch or not (task.snapshot and task.needs_api):
        return None
    further = Q(finished_at__isnull=False) | Q(row_count__gt=task.snapshot.row_count)
    if task.fresh or task.snapshot.has_begun:
        new_enough = Q(started_at__gte=task.snapshot.started_at)
    else:
        new_enough = _joinable_since(task.queued_at, scope)
    return _newest_for(scope, Snapshot.objects.filter(further, new_enough, video=task.video_id))


def suits(task: DownloadTask, scope: Scope) -> bool:
    return bool(task.snapshot and (task.stored_only or _serves(task.snapshot, scope)))


def _joinable(now: datetime) -> QuerySet[Snapshot]:
    """Those that are recent, or still going on."""
    return Snapshot.objects.filter(Q(started_at__gt=now - _reuse_time()) | _is_going_on(now))


def _is_going_on(now: datetime) -> Q:
    return Q(_is_wanted(), ~Q(advanced_at__lt=now - ABANDONED_AFTER), finished_at=None)


def _joinable_since(asked: datetime, scope: Scope) -> Q:
    recent = Q(started_at__gte=asked - _reuse_time())
    if scope.has_cutoff:  # The newest threads are what an older fetch lacks.
        return recent
    was_going_on = Q(finished_at__gte=asked) | Q(_is_wanted(), finished_at=None)
    return recent | Q(was_going_on, started_at__gte=asked - ABANDONED_AFTER)


def _newest_for(scope: Scope, found: Iterable[Snapshot]) -> Snapshot | None:
    sound = (each for each in found if not (each.discarded or each.is_short or each.is_second_hand))
    serving = (each for each in sound if _serves(each, scope))
    return max(serving, key=lambda each: each.pk, default=None)


def _reuse_time() -> timedelta:
    return timedelta(minutes=settings.REUSE_MINUTES)


def _serves(snapshot: Snapshot, scope: Scope) -> bool:
    # A request for the newest few would wait days for a wider fetch that is still going on.
    return snapshot.scope.covers(scope) if snapshot.finished_at else snapshot.scope == scope


def being_fetched() -> QuerySet[Snapshot]:
    return Snapshot.objects.filter(_is_wanted(), finished_at=None)


def _is_wanted() -> Exists:
    tasks = DownloadTask.objects.filter(snapshot=OuterRef("pk"), stored_only=False)
    return Exists(tasks.filter(status__in=UNFINISHED))
