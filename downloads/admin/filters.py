"""What narrows the list of downloads: its filters, and a number or a link in its search."""

import json
import re
from collections.abc import Iterator
from typing import Any

from django.contrib import admin
from django.contrib.admin.views.main import PAGE_VAR, SEARCH_VAR
from django.contrib.auth.models import User
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from downloads.keys import FOLDERS, Key
from downloads.links import Kind, Link, find_links
from downloads.models import DownloadTask, Purpose, Status, Turn, Video
from downloads.reasons import Reason

MOST_OFFERED = 5
NUMBER = re.compile(r"(?:#|\S*/(tasks|batches|watches)/)?([0-9]{1,18})(?:/\S*)?")


class KindFilter(admin.SimpleListFilter):
    """Without a kind the list has what people asked for, and a search looks further."""

    title = _("kind")
    parameter_name = "kind"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return [("batch", _("Batches")), ("task", _("Tasks")), ("all", _("Everything"))]

    def choices(self, changelist: Any) -> Iterator[Any]:
        unset, *others = super().choices(changelist)
        yield from [{**unset, "display": _("Downloads")}, *others]

    def queryset(self, request: HttpRequest, tasks: QuerySet[Any]) -> QuerySet[Any]:
        if self.value() in ("batch", "task"):
            return tasks.filter(video__isnull=self.value() == "batch")
        if names_its_rows(request) or request.GET.get(SEARCH_VAR):
            return tasks
        return tasks.filter(batch=None).exclude(purpose=Purpose.WATCH)


def names_its_rows(request: HttpRequest) -> bool:
    """Return whether the address asks for a kind of row, or for the tasks of a batch."""
    return any(request.GET.get(each.parameter_name) for each in (KindFilter, BatchFilter))


class TypedFilter(admin.SimpleListFilter):
    """Offers the latest few of too many choices, and a box for typing any other."""

    template = "admin/downloads/typed_filter.html"
    hint: Any

    def has_output(self) -> bool:
        return True

    def value(self) -> str | None:
        return (super().value() or "").strip() or None

    def other_parameters(self) -> Iterator[tuple[str, str]]:
        for name, values in self.request.GET.lists():
            if name not in (self.parameter_name, PAGE_VAR):
                yield from ((name, value) for value in values)


class PersonFilter(TypedFilter):
    title = _("person")
    parameter_name = "person"
    hint = _("User name")

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        latest = Turn.objects.exclude(submitted_at=None).order_by("-submitted_at")
        names = latest.values_list("user__username", flat=True)[:MOST_OFFERED]
        return [(name, name) for name in sorted(names)]

    def queryset(self, request: HttpRequest, tasks: QuerySet[Any]) -> QuerySet[Any]:
        name = self.value()
        return tasks.filter(user__in=_people_named(name)) if name else tasks


def _people_named(name: str) -> list[int]:
    """People are looked up first, since a join would not use the index of a person's rows."""
    people = User.objects.values_list("pk", flat=True)
    return list(people.filter(username=name) or people.filter(username__iexact=name))


class BatchFilter(TypedFilter):
    title = _("batch")
    parameter_name = "batch"
    hint = _("Batch number")

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        batches = DownloadTask.objects.filter(video=None, purpose=Purpose.FETCH)
        latest = batches.select_related("title").order_by("-pk")
        return [(str(e.key.number), f"{e.key.number} · {e.name}") for e in latest[:MOST_OFFERED]]

    def queryset(self, request: HttpRequest, tasks: QuerySet[Any]) -> QuerySet[Any]:
        if not (number := self.value()):
            return tasks
        batch = DownloadTask.objects.with_key(Key("batch", int(number.removeprefix("#"))))
        return tasks.filter(batch__in=batch)


class ReasonFilter(admin.SimpleListFilter):
    title = _("reason")
    parameter_name = "reason"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return [
            ("partial", _("Partial")),
            (Reason.COMMENTS_DISABLED, _("Comments off")),
            (Reason.VIDEO_NOT_FOUND, _("Not found")),
            (Reason.API_ERROR, _("Refused by YouTube")),
            (Reason.TOO_MANY_ATTEMPTS, _("Too many attempts")),
        ]

    def queryset(self, request: HttpRequest, tasks: QuerySet[Any]) -> QuerySet[Any]:
        if self.value() == "partial":
            return tasks.filter(status=Status.SUCCESS).exclude(reason="")
        return tasks.filter(reason=self.value()) if self.value() else tasks


def named_by(term: str) -> Q | None:
    """Match the rows that a number, the address of a page or a YouTube link stands for."""
    if match := NUMBER.fullmatch(term.strip()):
        kinds = [kind for kind in FOLDERS if FOLDERS[kind] == match[1]] or ["task", "batch"]
        found = [Q(pk__in=DownloadTask.objects.with_key(Key(e, int(match[2])))) for e in kinds]
    else:
        found = list(map(_of_link, find_links(term).links))
    return Q(*found, _connector=Q.OR) if found else None


def _of_link(link: Link) -> Q:
    """SQLite cannot look inside JSON, so this reads its text. Only MySQL stores that unescaped."""
    escaped, plain = (json.dumps(link.value, ensure_ascii=each) for each in (True, False))
    has_link = Q(links__icontains=escaped) | Q(links__icontains=plain)
    given = DownloadTask.objects.filter(has_link, video=None)
    if link.kind == Kind.VIDEO:
        tasks = DownloadTask.objects.filter(video__youtube_id=link.value)
        return Q(pk__in=given) | Q(pk__in=tasks) | Q(pk__in=tasks.values("batch"))
    of_channel = Q(video__in=Video.objects.filter(channel_id=link.value))
    return Q(pk__in=given) | Q(batch__in=given) | of_channel
