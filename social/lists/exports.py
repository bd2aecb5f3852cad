"""Lists of exports and shared watches. Staff's wider access plays no part here."""

from django.contrib.auth.models import User
from django.db.models import Exists, OuterRef, Q, QuerySet

from downloads.models import DownloadTask, Excerpt, Purpose
from downloads.models.task import TaskQuerySet
from project import paging
from social.models import Share
from social.queries import shared_tasks


def shares(viewer: User, **owner: object) -> QuerySet[Share]:
    """`owner` narrows them, as in `user=ada`."""
    is_open = Exists(shared_tasks(viewer).filter(pk=OuterRef("task"), **owner))
    related = ("task__user", "task__video", "task__snapshot", "task__title", "task__watch")
    return Share.objects.filter(is_open).select_related(*related).defer("task__cursor")


def own_or_shared(viewer: User) -> TaskQuerySet:
    is_shared = Exists(shared_tasks(viewer).filter(pk=OuterRef("pk")))
    return DownloadTask.objects.filter(Q(user=viewer) | is_shared)


def in_batches(viewer: User) -> QuerySet[Excerpt]:
    """The videos in the batches that the viewer may open, and that no task of theirs stands for."""
    batch = {"pk": OuterRef("task"), "video": None}
    own_files = DownloadTask.objects.with_file().filter(user=viewer, purpose=Purpose.FILE)
    may_open = Exists(shared_tasks(viewer).filter(**batch)) | Exists(own_files.filter(**batch))
    return Excerpt.objects.filter(may_open, snapshot__isnull=False)


def of_video(viewer: User, youtube_id: str, before: str) -> paging.Page[DownloadTask]:
    """A shared batch takes the place of its task, unless that is shared too."""
    excerpts = in_batches(viewer).filter(video__youtube_id=youtube_id)
    batches = excerpts.exclude(row_count=0, snapshot__row_count__gt=0).values("task")
    tasks = own_or_shared(viewer).with_file().filter(video__youtube_id=youtube_id)
    tasks = tasks.filter(Q(share__isnull=False) | ~Q(batch__in=batches))
    keys = [*tasks.values_list("pk", flat=True), *batches.values_list("task", flat=True)]
    found = DownloadTask.objects.filter(pk__in=keys).defer("cursor")
    found = found.select_related("user", "share", "video", "snapshot", "title")
    return paging.by_time(
        paging.older_than(found, "task_create_time", before), "task_create_time", before
    )
