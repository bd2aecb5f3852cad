"""Which fetch a task uses, and when a fetch has run out of time."""

from dataclasses import asdict
from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import Exists, OuterRef, Q, QuerySet

from downloads.models import UNFINISHED, DownloadTask, Snapshot, Video
from downloads.models.snapshot import retention
from downloads.reasons import Reason
from downloads.youtube.scope import Scope

TIME_TO_DOWNLOAD = timedelta(days=3)
# A fetch that only waits for quota moves every day. One whose `export` was never rerun does not.
ABANDONED_AFTER = timedelta(days=2)


def choose(video: Video, scope: Scope, now: datetime, *, fresh: bool = False) -> Snapshot:
    """The caller holds the queue's lock."""
    copy = reusable(video.youtube_id, scope, now)
    if copy and not (fresh and copy.has_begun):
        return copy
    return Snapshot.objects.create(video=video, started_at=now, **asdict(scope))


def reusable(youtube_id: str, scope: Scope, now: datetime) -> Snapshot | None:
    """The newest fetch that is recent or still going on, and that a new task can join."""
    recent = Q(started_at__gt=now - timedelta(minutes=settings.REUSE_MINUTES))
    copies = Snapshot.objects.filter(
        recent | Q(_is_wanted(), ~Q(advanced_at__lt=now - ABANDONED_AFTER), finished_at=None),
        video__youtube_id=youtube_id,
        discarded=False,
    )
    sound = (each for each in copies.order_by("-pk") if not each.is_short)
    return next((each for each in sound if _serves(each, scope)), None)


def suits(task: DownloadTask, scope: Scope) -> bool:
    return bool(task.snapshot and (task.stored_only or _serves(task.snapshot, scope)))


def _serves(snapshot: Snapshot, scope: Scope) -> bool:
    # A request for the newest few would wait days for a wider fetch that is still going on.
    return snapshot.scope.covers(scope) if snapshot.finished_at else snapshot.scope == scope


def fetch_time() -> timedelta:
    """How long a fetch may take and still leave time to download its file."""
    return retention() - min(TIME_TO_DOWNLOAD, retention() / 2)


def close_overdue(now: datetime) -> None:
    """The caller holds the queue's lock."""
    overdue = being_fetched().filter(started_at__lte=now - fetch_time(), row_count__gt=0)
    if ids := list(overdue.values_list("pk", flat=True)):
        Snapshot.objects.filter(pk__in=ids).update(finished_at=now, gap=Reason.OUT_OF_TIME)


def being_fetched() -> QuerySet[Snapshot]:
    return Snapshot.objects.filter(_is_wanted(), finished_at=None)


def _is_wanted() -> Exists:
    tasks = DownloadTask.objects.filter(snapshot=OuterRef("pk"), stored_only=False)
    return Exists(tasks.filter(status__in=UNFINISHED))
