"""Lists of exports. Staff's wider access belongs to the admin, and plays no part here."""

from typing import Any

from django.contrib.auth.models import User
from django.db.models import Exists, OuterRef, Q, QuerySet

from downloads.models import Batch, DownloadTask, Excerpt, Work
from downloads.models.task import TaskQuerySet
from project import paging
from project.paging import Page
from social.models import Share
from social.queries import shared_batches, shared_tasks

WANTED = paging.PAGE_SIZE + 1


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


def in_batches(viewer: User) -> QuerySet[Excerpt]:
    """The videos in the batches that the viewer may open, and that no task of theirs stands for."""
    is_shared = Exists(shared_batches(viewer).filter(pk=OuterRef("batch")))
    own_files = Batch.objects.with_file().filter(user=viewer, stored_only=True)
    is_own_file = Exists(own_files.filter(pk=OuterRef("batch")))
    return Excerpt.objects.filter(is_shared | is_own_file, snapshot__isnull=False)


def of_video(viewer: User, youtube_id: str, before: str) -> Page[Work]:
    """A shared batch takes the place of its task, unless that is shared too."""
    excerpts = in_batches(viewer).filter(video__youtube_id=youtube_id)
    is_filtered_out = Q(row_count=0, snapshot__row_count__gt=0)
    holding = excerpts.exclude(is_filtered_out).values("batch")
    batches = Batch.objects.filter(pk__in=holding).select_related("title").defer("cursor")
    in_listed_batch = Exists(batches.filter(entries__task=OuterRef("pk")))
    tasks = own_or_shared(viewer).with_file().filter(video__youtube_id=youtube_id)
    tasks = tasks.filter(Q(share__isnull=False) | ~in_listed_batch)
    kinds: list[QuerySet[Any]] = [tasks.select_related("video", "snapshot"), batches]
    places = paging.places(before, len(kinds))
    lists = [
        list(each.select_related("user", "share").filter(pk__lt=top).order_by("-pk")[:WANTED])
        for each, top in zip(kinds, places or [paging.TOP] * len(kinds), strict=True)
    ]
    return paging.merged(lists, "task_create_time", is_first=not places)
