"""A person's downloads. A batch is one row, which stands for its tasks."""

from typing import Any

from django.contrib.auth.models import User
from django.db.models import Max, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from downloads import queue
from downloads.comments.forms import DownloadSearchForm
from downloads.links import find_links
from downloads.models import Batch, DownloadTask, Excerpt, Status, Video, Work
from downloads.search.query import Query
from project import paging
from project.accounts.people import person
from project.paging import Page

WANTED = paging.PAGE_SIZE + 1


def everything(request: HttpRequest) -> HttpResponse:
    return _render(request, "tasks", with_tasks=True)


def batches(request: HttpRequest) -> HttpResponse:
    return _render(request, "batches", with_tasks=False)


def newest(user: User, count: int) -> list[Work]:
    lists = [list(each.order_by("-pk")[:count]) for each in _own(user)]
    return paging.merged(lists, "task_create_time", is_first=True).items[:count]


def with_waits(works: list[Work]) -> list[tuple[Work, str]]:
    """Each with a few words on why it waits, if it does."""
    if not (waiting := [each for each in works if each.status == Status.WAITING]):
        return [(each, "") for each in works]
    overview, keys = queue.Overview(), [each.pk for each in waiting]
    why = {kind: overview.why_each_waits(kind, keys) for kind in set(map(type, waiting))}
    return [(each, why[type(each)].get(each.pk, "") if each in waiting else "") for each in works]


def page_of(
    user: User, form: DownloadSearchForm, before: str, *, with_tasks: bool = True
) -> Page[Work]:
    if not (query := form.query()):
        return Page([])
    found = _matching(user, query, form.cleaned_data["q"]) if query.clauses else (None, None)
    places = _places(user, before, with_tasks=with_tasks)
    tops = places or [paging.TOP * with_tasks, paging.TOP]
    lists = list(map(_below, _own(user), tops, found))
    return paging.merged(lists, "task_create_time", is_first=not places)


def _render(request: HttpRequest, name: str, *, with_tasks: bool) -> HttpResponse:
    form = DownloadSearchForm(request.GET)
    page = page_of(person(request), form, request.GET.get("before", ""), with_tasks=with_tasks)
    params = {"q": form["q"].value()} if form["q"].value() else {}
    rows = with_waits(page.items)
    context = {"page": page, "rows": rows, "form": form, "params": params}
    if any(why for _, why in rows):
        context["pause"] = queue.pause_on_person(person(request).pk, queue.peek())
    return render(request, f"downloads/{name}.html", context)


def _own(user: User) -> tuple[QuerySet[DownloadTask], QuerySet[Batch]]:
    tasks = DownloadTask.objects.filter(user=user, for_watch=False, entries=None).select_related(
        "video", "snapshot"
    )
    return tasks, Batch.objects.filter(user=user, for_watch=False).select_related("title").defer(
        "cursor"
    )


def _places(user: User, before: str, *, with_tasks: bool) -> list[int] | None:
    """`before` may also be one number: a task's, or on the tab of batches a batch's."""
    if not (single := paging.places(before, 1)):
        return paging.places(before, 2)
    if not with_tasks:
        return [0, *single]
    tasks = DownloadTask.objects.filter(user=user, pk__lte=single[0]).order_by("-pk")
    older = Batch.objects.filter(task_create_time__lte=tasks.values("task_create_time")[:1])
    return [*single, (older.aggregate(last=Max("pk"))["last"] or 0) + 1]


def _below(works: QuerySet[Any], top: int, keys: set[int] | None) -> list[Any]:
    if keys is not None:
        works = works.filter(pk__in=sorted(each for each in keys if each < top)[-WANTED:])
    return list(works.filter(pk__lt=top).order_by("-pk")[:WANTED])


def _matching(user: User, query: Query, typed: str) -> tuple[set[int], set[int]]:
    """The keys of single tasks and of batches. A batch's words include those of its videos."""
    tasks: dict[int, list[str]] = {}
    batches = {
        batch.pk: [batch.label, batch.own_name, *(value for _, value in batch.links)]
        for batch in _own(user)[1].only("label", "links", "left_out", "title")
    }
    fields = [f"video__{name}" for name in Video.SEARCHED]
    own = DownloadTask.objects.filter(user=user, for_watch=False).values_list(
        "pk", "entries__batch", *fields
    )
    for pk, batch_id, *words in own:
        (batches.setdefault(batch_id, []) if batch_id else tasks.setdefault(pk, [])).extend(words)
    in_files = Excerpt.objects.filter(batch__user=user, batch__stored_only=True)
    for batch_id, *words in in_files.values_list("batch", *fields):
        batches.setdefault(batch_id, []).extend(words)
    linked = {link.value for link in find_links(typed).links}

    def found(works: dict[int, list[str]]) -> set[int]:
        return {
            pk
            for pk, words in works.items()
            if linked.intersection(words) or query.matches(" | ".join(words))
        }

    return found(tasks), found(batches)
