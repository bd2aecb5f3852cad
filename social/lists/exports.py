"""Lists of exports. Staff's wider access belongs to the admin, and plays no part here."""

from django.contrib.auth.models import User
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from downloads.models import DownloadTask, Status
from downloads.models.snapshot import retention
from social.models import Share
from social.queries import shared_tasks


def shares(viewer: User) -> QuerySet[Share]:
    visible = Share.objects.filter(task__in=_shared(viewer))
    return visible.select_related("task__user", "task__video", "task__snapshot")


def own_or_shared(viewer: User) -> QuerySet[DownloadTask]:
    is_shared = Exists(_shared(viewer).filter(pk=OuterRef("pk")))
    return DownloadTask.objects.filter(Q(user=viewer) | is_shared)


def of_video(viewer: User, youtube_id: str) -> QuerySet[DownloadTask]:
    exports = own_or_shared(viewer).filter(
        video__youtube_id=youtube_id,
        status=Status.SUCCESS,
        snapshot__started_at__gt=timezone.now() - retention(),
    )
    return exports.select_related("user", "video", "snapshot", "share")


def _shared(viewer: User) -> QuerySet[DownloadTask]:
    return shared_tasks(viewer).filter(user__is_active=True)
