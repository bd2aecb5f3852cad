"""Which fetch a task uses. It is the only thing that downloads share."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import Exists, OuterRef, Q, QuerySet

from downloads.models import UNFINISHED, DownloadTask, Purpose, Snapshot, Video
from downloads.queue import copies
from downloads.youtube.scope import Scope
from project.database.bulk import create_all

# A fetch that only waits for quota moves every day. One whose `export` was never rerun does not.
ABANDONED_AFTER = timedelta(days=2)


def choose_for(
    task: DownloadTask, videos: Sequence[Video], scope: Scope, now: datetime
) -> list[Snapshot]:
    """Return a snapshot for each video of a download. The caller holds the queue's lock."""
    if task.is_for_watch:  # A watch would take another refresh's changes for its own news.
        chosen = _join_or_begin(_joinable(now).filter(is_refresh=False), videos, scope, now)
    elif task.refresh:
        chosen = _refreshes(task, videos, scope, now)
    else:
        chosen = _join_or_begin(_joinable(now), videos, scope, now)
    create_all([each for each in chosen if not each.pk])
    return chosen


def _refreshes(
    task: DownloadTask, videos: Sequence[Video], scope: Scope, now: datetime
) -> list[Snapshot]:
    """A refresh joins only its owner's running refresh that is compared with the same copy."""
    theirs = Q(tasks__user=task.user_id, tasks__refresh=True, tasks__purpose=Purpose.FETCH)
    found = Snapshot.objects.filter(theirs, _is_going_on(now), is_refresh=True, video__in=videos)
    under_way = {
        (each.video_id, each.previous): each
        for each in found.select_related("previous").order_by("pk")
        if each.scope == scope and not each.is_short and (task.quick or not each.carries)
    }
    # A retry is compared with the same copy as its first run was.
    last = copies.last_before(task.download.task_create_time, task.download, videos, scope, now)
    return [
        under_way.get((each.pk, last.get(each.pk)))
        or copies.successor(task, each, scope, now, last.get(each.pk))
        for each in videos
    ]


def _join_or_begin(
    recent: QuerySet[Snapshot], videos: Sequence[Video], scope: Scope, now: datetime
) -> list[Snapshot]:
    joinable = defaultdict(list)
    for copy in recent.filter(video__in=videos):
        joinable[copy.video_id].append(copy)
    return [
        _newest_for(scope, joinable[video.pk])
        or Snapshot(video=video, started_at=now, **asdict(scope))
        for video in videos
    ]


def reusable_snapshot(youtube_id: str, scope: Scope, now: datetime) -> Snapshot | None:
    """Return the newest fetch that a new task can join."""
    return _newest_for(scope, _joinable(now).filter(video__youtube_id=youtube_id))


def has_rival() -> Exists:
    """Return SQL for whether a task's video has a snapshot besides the task's own."""
    return Exists(Snapshot.objects.filter(video=OuterRef("video")).exclude(pk=OuterRef("snapshot")))


def further_than_its_own(task: DownloadTask, scope: Scope) -> Snapshot | None:
    """Return another fetch that finished or got ahead while the task waited, to save quota."""
    if task.refresh or task.is_for_watch or not (task.snapshot and task.needs_api):
        return None
    further = Q(finished_at__isnull=False) | Q(row_count__gt=task.snapshot.row_count)
    if not (task.snapshot.has_begun or task.snapshot.is_refresh):
        further |= Q(_is_wanted(), is_refresh=True)  # A refresh could not join the task's own.
    if task.snapshot.has_begun:
        new_enough = Q(started_at__gte=task.snapshot.started_at)
    else:
        new_enough = _joinable_since(task.queued_at, scope)
    return _newest_for(scope, Snapshot.objects.filter(further, new_enough, video=task.video_id))


def suits(task: DownloadTask, scope: Scope) -> bool:
    return bool(task.snapshot and (task.stored_only or _serves(task.snapshot, scope)))


def _joinable(now: datetime) -> QuerySet[Snapshot]:
    """A task can join a fetch that is recent or still going on."""
    is_recent = Q(started_at__gt=now - reuse_time())
    return Snapshot.objects.filter(is_recent | _is_going_on(now), started_at__lte=now)


def _is_going_on(now: datetime) -> Q:
    return Q(_is_wanted(), ~Q(advanced_at__lt=now - ABANDONED_AFTER), finished_at=None)


def _joinable_since(asked: datetime, scope: Scope) -> Q:
    recent = Q(started_at__gte=asked - reuse_time())
    if scope.has_cutoff:  # The newest threads are what an older fetch lacks.
        return recent
    was_going_on = Q(finished_at__gte=asked) | Q(_is_wanted(), finished_at=None)
    return recent | Q(was_going_on, started_at__gte=asked - ABANDONED_AFTER)


def _newest_for(scope: Scope, found: Iterable[Snapshot]) -> Snapshot | None:
    whole = (each for each in found if not (each.discarded or each.is_short))
    serving = (each for each in whole if _serves(each, scope) and not each.may_have_older_rows)
    return max(serving, key=lambda each: each.pk, default=None)


def reuse_time() -> timedelta:
    return timedelta(minutes=settings.REUSE_MINUTES)


def _serves(snapshot: Snapshot, scope: Scope) -> bool:
    # A download of the newest few would wait days for a wider fetch that is still going on.
    return snapshot.scope.covers(scope) if snapshot.finished_at else snapshot.scope == scope


def being_fetched() -> QuerySet[Snapshot]:
    return Snapshot.objects.filter(_is_wanted(), finished_at=None)


def _is_wanted() -> Exists:
    tasks = DownloadTask.objects.filter(snapshot=OuterRef("pk"), status__in=UNFINISHED)
    return Exists(tasks.exclude(purpose=Purpose.FILE))
