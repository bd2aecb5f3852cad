"""Lists of exports. Staff's wider access belongs to the admin, and plays no part here."""

from django.contrib.auth.models import User
from django.db.models import Exists, OuterRef, Q, QuerySet

from downloads.models import DownloadTask
from downloads.models.task import TaskQuerySet
from social.models import Share
from social.queries import shared_tasks


def shares(viewer: User) -> QuerySet[Share]:
    visible = Share.objects.filter(task__in=shared_tasks(viewer))
    return visible.select_related("task__user", "task__video", "task__snapshot")


def own_or_shared(viewer: User) -> TaskQuerySet:
    is_shared = Exists(shared_tasks(viewer).filter(pk=OuterRef("pk")))
    return DownloadTask.objects.filter(Q(user=viewer) | is_shared)


def of_video(viewer: User, youtube_id: str) -> QuerySet[DownloadTask]:
    exports = own_or_shared(viewer).with_file().filter(video__youtube_id=youtube_id)
    return exports.select_related("user", "video", "snapshot", "share")
