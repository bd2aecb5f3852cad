"""Finds a person's downloads, for their list on the site and in the API."""

from collections import defaultdict

from django.contrib.auth.models import User

from downloads.links import find_links
from downloads.models import DownloadTask, Excerpt, Purpose, Video
from downloads.models.task import TaskQuerySet
from downloads.search.query import Query
from project import paging

NEWEST_FIRST = ("-task_create_time", "-pk")


def of(user: User) -> TaskQuerySet:
    own: TaskQuerySet = DownloadTask.objects.downloads().filter(user=user)
    return own.select_related("video", "snapshot", "title").defer("cursor").order_by(*NEWEST_FIRST)


def page_of(downloads: TaskQuerySet, typed: str, before: str) -> paging.Page[DownloadTask]:
    """`typed` is a valid query, which may be empty."""
    older = paging.older_than(downloads, "task_create_time", before)
    if Query.parse(typed).clauses:
        older = older.filter(pk__in=_matching(older, typed)[: paging.PAGE_SIZE + 1])
    return paging.by_time(older, "task_create_time", before)


def _matching(downloads: TaskQuerySet, typed: str) -> list[int]:
    """Their keys, in order. A batch's words include those of its videos."""
    words: dict[int, list[str]] = defaultdict(list)
    fields = [f"video__{name}" for name in Video.SEARCHED]
    batches = downloads.filter(video=None)
    for batch in batches:
        words[batch.pk] += [batch.label, batch.name_of_links, *(link for _, link in batch.links)]
    for pk, *of_video in (
        *downloads.exclude(video=None).values_list("pk", *fields),
        *DownloadTask.objects.filter(batch__in=batches).values_list("batch", *fields),
        *Excerpt.objects.filter(task__in=batches.filter(purpose=Purpose.FILE)).values_list(
            "task", *fields
        ),
    ):
        words[pk] += of_video
    query, linked = Query.parse(typed), {link.value for link in find_links(typed).links}
    return [
        pk
        for pk in downloads.values_list("pk", flat=True)
        if linked.intersection(words[pk]) or query.matches(" | ".join(words[pk]))
    ]
