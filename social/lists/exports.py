"""Lists of exports. Staff's wider access belongs to the admin, and plays no part here."""

from django.contrib.auth.models import User
from django.db.models import Exists, OuterRef, Q, QuerySet

from downloads.models import DownloadTask
from downloads.models.task import TaskQuerySet
from social.models import Share
from social.queries import shared_batches, shared_tasks


def shares(viewer: User, **owner: object) -> QuerySet[Share]:
    """`owner` narrows them, as in `user=ada`."""
    tasks, batches = (each(viewer).filter(**owner) for each in (shared_tasks, shared_batches))
    is_open = Exists(tasks.filter(pk=OuterRef("task"))) | Exists(
        batches.filter(pk=OuterRef("batch"))
    )
    related = ("task__user", "task__video", "task__snapshot", "batch__user", "batch__title")
    return Share.objects.filter(is_open).select_related(*related).defer("batch__cursor")


def own_or_shared(viewer: User) -> TaskQuerySet:
    is_shared = Exists(shared_tasks(viewer).filter(pk=OuterRef("pk")))
    return DownloadTask.objects.filter(Q(user=viewer) | is_shared)


def of_video(viewer: User, youtube_id: str) -> QuerySet[DownloadTask]:
    exports = own_or_shared(viewer).with_file().filter(video__youtube_id=youtube_id)
    return exports.select_related("user", "video", "snapshot", "share")
