from collections.abc import Iterator
from typing import Any

from django.contrib import admin
from django.contrib.admin.views.main import PAGE_VAR
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from downloads.keys import Key
from downloads.models import DownloadTask, Purpose, Status, Turn
from downloads.reasons import Reason

MOST_OFFERED = 5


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
    """Looked up first: in a join, the database would not use the index of a person's work."""
    people = User.objects.values_list("pk", flat=True)
    return list(people.filter(username=name) or people.filter(username__iexact=name))


class BatchFilter(TypedFilter):
    title = _("batch")
    parameter_name = "batch"
    hint = _("Batch number")

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        latest = (
            DownloadTask.objects.filter(video=None)
            .exclude(purpose=Purpose.FILE)
            .select_related("title")
            .order_by("-pk")
        )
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
        anywhere = [
            (Reason.API_ERROR, _("Refused by YouTube")),
            (Reason.TOO_MANY_ATTEMPTS, _("Too many attempts")),
        ]
        of_videos = [
            (Reason.COMMENTS_DISABLED, _("Comments off")),
            (Reason.VIDEO_NOT_FOUND, _("Not found")),
        ]
        return [("partial", _("Partial")), *of_videos, *anywhere]

    def queryset(self, request: HttpRequest, tasks: QuerySet[Any]) -> QuerySet[Any]:
        if self.value() == "partial":
            return tasks.filter(status=Status.SUCCESS).exclude(reason="")
        return tasks.filter(reason=self.value()) if self.value() else tasks
