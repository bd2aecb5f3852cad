"""Which fetch a task uses. It is the only thing that requests share."""

from dataclasses import asdict
from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import Exists, OuterRef, Q, QuerySet

from downloads.models import UNFINISHED, DownloadTask, Snapshot, Video
from downloads.youtube.scope import Scope

# A fetch that only waits for quota moves every day. One whose `export` was never rerun does not.
ABANDONED_AFTER = timedelta(days=2)


def choose(video: Video, scope: Scope, now: datetime, *, fresh: bool = False) -> Snapshot:
    """The caller holds the queue's lock."""
    copy = reusable_snapshot(video.youtube_id, scope, now)
    if copy and not (fresh and copy.has_begun):
        return copy
    return Snapshot.objects.create(video=video, started_at=now, **asdict(scope))


def reusable_snapshot(youtube_id: str, scope: Scope, now: datetime) -> Snapshot | None:
    """The newest fetch that is recent or still going on, and that a new task can join."""
    recent = Q(started_at__gt=now - _reuse_time())
    copies = Snapshot.objects.filter(
        recent | Q(_is_wanted(), ~Q(advanced_at__lt=now - ABANDONED_AFTER), finished_at=None),
        video__youtube_id=youtube_id,
    )
    return _newest_for(scope, copies)


def finished_meanwhile(task: DownloadTask, scope: Scope) -> Snapshot | None:
    """A wider fetch that has ended while the task waited, and so spares it its own."""
    if not task.needs_api or task.comments_up_to:
        return None
    earliest = task.queued_at - (timedelta() if task.fresh else _reuse_time())
    finished = Snapshot.objects.filter(video=task.video_id, finished_at__isnull=False)
    return _newest_for(scope, finished.filter(started_at__gte=earliest))


def suits(task: DownloadTask, scope: Scope) -> bool:
    return bool(task.snapshot and (task.stored_only or _serves(task.snapshot, scope)))


def _newest_for(scope: Scope, copies: QuerySet[Snapshot]) -> Snapshot | None:
    sound = (each for each in copies.filter(discarded=False).order_by("-pk") if not each.is_short)
    return next((each for each in sound if _serves(each, scope)), None)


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
