"""Finds a person's downloads, for their list on the site and in the API.

Each refresh and export is a download too. The API lists them all, and the site gathers those of the
same links into one row.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from django.contrib.auth.models import User

from downloads.links import find_links
from downloads.models import DownloadTask, Excerpt, Purpose, Status, Video
from downloads.models.source import BULKY_FIELDS
from downloads.models.task import RETRYABLE, TaskQuerySet
from downloads.search.query import Query
from project import paging
from project.database.index_hints import using_index

NEWEST_FIRST = ("-task_create_time", "-pk")
LATEST_SHOWN = 3  # Under a row.


class DownloadGroup(NamedTuple):
    """The downloads of the same links make one row of the list."""

    main: DownloadTask  # The row has its name, its state and its file.
    latest: list[DownloadTask]  # Of the others, the newest first.
    total: int

    @property
    def shown(self) -> list[DownloadTask]:
        return [self.main, *self.latest]

    @property
    def has_more(self) -> bool:
        return self.total > len(self.shown)


def of(user: User | int) -> TaskQuerySet:
    return _as_listed().downloads().filter(user=user)


def _as_listed() -> TaskQuerySet:
    every: TaskQuerySet = DownloadTask.objects.order_by(*NEWEST_FIRST)
    return every.select_related("video", "snapshot", "title").defer(*BULKY_FIELDS)


def with_links_of(download: DownloadTask) -> TaskQuerySet:
    return of(download.user_id).filter(fingerprint=download.fingerprint)


def page_of(downloads: TaskQuerySet, typed: str, before: str) -> paging.Page[DownloadTask]:
    """`typed` is a valid query, which may be empty."""
    older = paging.older_than(downloads, "task_create_time", before)
    return paging.by_time(_matching(older, typed, older, "pk"), "task_create_time", before)


def page_of_rows(user: User, typed: str, before: str) -> paging.Page[DownloadGroup]:
    """A row has the place of its newest download, and the words of all of them."""
    older = paging.older_than(of(user), "task_create_time", before)
    if before:
        newer = of(user).exclude(pk__in=older.values("pk"))
        older = older.exclude(fingerprint__in=newer.values("fingerprint"))
    found = _matching(older, typed, of(user), "fingerprint")
    page = paging.by_time(_newest_of_rows(found, paging.PAGE_SIZE + 1), "task_create_time", before)
    return page.showing(_rows(user, page.items))


def recent_rows(user: User, count: int) -> list[DownloadGroup]:
    return _rows(user, _newest_of_rows(of(user), count))


def _newest_of_rows(downloads: TaskQuerySet, count: int) -> list[DownloadTask]:
    """Stop once enough rows are found. GROUP BY would read a person's whole history."""
    light = downloads.select_related(None).only("fingerprint", "task_create_time")
    newest: dict[str, DownloadTask] = {}
    while len(newest) < count:
        more = light.exclude(fingerprint__in=list(newest))[:count]
        for each in more:
            newest.setdefault(each.fingerprint, each)
        if len(more) < count:
            break
    return list(newest.values())[:count]


def _rows(user: User, newest: Iterable[DownloadTask]) -> list[DownloadGroup]:
    """A row may have hundreds of downloads, so only those that it shows are read whole."""
    ranks: dict[str, dict[int, tuple[bool, ...]]] = {each.fingerprint: {} for each in newest}
    members = of(user).filter(fingerprint__in=ranks)
    facts = members.values_list("fingerprint", "pk", "purpose", "status")
    with using_index(DownloadTask, "task_by_links"):
        for links, pk, purpose, status in facts:
            ranks[links][pk] = _rank(purpose, status)
    chosen = []
    for row in filter(None, ranks.values()):  # One may have been deleted meanwhile.
        main = min(row, key=row.__getitem__)
        chosen.append(([main, *[pk for pk in row if pk != main][:LATEST_SHOWN]], len(row)))
    whole = _as_listed().in_bulk([pk for keys, _ in chosen for pk in keys])
    shown = [([whole[pk] for pk in keys if pk in whole], total) for keys, total in chosen]
    return [DownloadGroup(some[0], some[1:], total) for some, total in shown if some]


def _rank(purpose: int, status: str) -> tuple[bool, ...]:
    """The newest of the lowest rank leads its row: a fetch that is done or under way, if any."""
    return status == Status.EXPIRED, purpose == Purpose.FILE, status in RETRYABLE


def _matching(listed: TaskQuerySet, typed: str, searched: TaskQuerySet, by: str) -> TaskQuerySet:
    """Return enough matches for a page. Downloads that agree in `by` share their words."""
    if not (query := Query.parse(typed)).clauses:
        return listed
    words, linked = _words(searched, by), {link.value for link in find_links(typed).links}
    found = [
        key
        for key in dict.fromkeys(listed.values_list(by, flat=True))
        if linked.intersection(words[key]) or query.matches(" | ".join(words[key]))
    ]
    return listed.filter(**{f"{by}__in": found[: paging.PAGE_SIZE + 1]})


def _words(downloads: TaskQuerySet, by: str) -> dict[object, list[str]]:
    """A batch's words include those of its videos."""
    words: dict[object, list[str]] = defaultdict(list)
    fields = [f"video__{name}" for name in Video.SEARCHED]
    batches = downloads.filter(video=None)
    for batch in batches:
        links = (link for _, link in batch.links)
        words[getattr(batch, by)] += [batch.label, batch.name_of_links, *links]
    files = batches.filter(purpose=Purpose.FILE)
    for videos in (
        downloads.exclude(video=None).values_list(by, "label", *fields),
        DownloadTask.objects.filter(batch__in=batches).values_list(f"batch__{by}", *fields),
        Excerpt.objects.filter(task__in=files).values_list(f"task__{by}", *fields),
    ):
        for key, *of_video in videos.order_by().distinct():
            words[key] += of_video
    return words
