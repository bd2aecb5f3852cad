"""The rows of the list of downloads: their dates, their pages, and which a refresh brings."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any

from django.contrib.admin.templatetags.admin_list import items_for_result, result_headers
from django.contrib.admin.views.main import ERROR_FLAG
from django.core.paginator import Paginator
from django.db.models import Count, Q, QuerySet
from django.http import HttpRequest, QueryDict
from django.utils import timezone
from django.utils.http import urlencode

from downloads import queue
from downloads.models import UNFINISHED, DownloadTask, Status
from project.admin.lists import GuardedList

KEEP = "_keep"  # Rows that are ticked or have the focus. They stay, even if they no longer match.
ONLY = "_only"  # The rows that a search found. It is too costly to repeat every few seconds.
MOST_KEPT = 500
# Added to the start of a period, each lands in the next one.
STEPS = {"year": timedelta(days=366), "month": timedelta(days=31), "day": timedelta(days=1)}


class IndexedDates(QuerySet):
    """Answers the two questions of the admin's `date_hierarchy` by index look-ups."""

    def aggregate(self, *args: Any, **named: Any) -> dict[str, Any]:
        """Asked for MIN and MAX in one query, SQLite reads the whole index."""
        found = super().aggregate(*args)
        for name, expression in named.items():
            found |= super().aggregate(**{name: expression})
        return found

    def datetimes(self, field_name: str, kind: str) -> Iterator[datetime]:  # type: ignore[override]
        """Django's own reads every row, and on MySQL needs the server's time zone tables."""
        times = self.prefetch_related(None).order_by(field_name).values_list(field_name, flat=True)
        moment = times.first()
        while moment:
            start = _start_of(kind, timezone.localtime(moment))
            yield start
            following = _start_of(kind, start + STEPS[kind])
            moment = times.filter(**{f"{field_name}__gte": following}).first()


def _start_of(kind: str, local: datetime) -> datetime:
    month = 1 if kind == "year" else local.month
    day = local.day if kind == "day" else 1
    return datetime(local.year, month, day, tzinfo=local.tzinfo)


class ShrinkingPaginator(Paginator):
    """The page that someone has open may cease to exist as tasks finish."""

    def validate_number(self, number: Any) -> int:
        return super().validate_number(min(int(number), self.num_pages))


class DownloadList(GuardedList):
    model: type[DownloadTask]
    model_admin: Any

    def __init__(self, request: HttpRequest, *args: Any, **kwargs: Any) -> None:
        asked = request.GET.copy()
        self._kept, self._only = asked.pop(KEEP, []), asked.pop(ONLY, None)
        asked.pop(ERROR_FLAG, None)
        self._address: QueryDict = asked
        self.is_fixed = self._only is not None
        super().__init__(request, *args, **kwargs)
        back = asked.urlencode()  # Where a row's own page leads back to.
        self.preserved_filters = back and urlencode({"_changelist_filters": back})

    def get_filters_params(self, params: Any = None) -> dict[str, Any]:
        filters = super().get_filters_params(params)
        return {name: value for name, value in filters.items() if name not in (KEEP, ONLY)}

    def get_query_string(self, new_params: Any = None, remove: Any = None) -> str:
        return super().get_query_string(new_params, [KEEP, ONLY, *(remove or [])])

    def get_queryset(self, request: HttpRequest, exclude_parameters: Any = None) -> QuerySet[Any]:
        if self._only is None:
            return super().get_queryset(request, exclude_parameters)
        return self._in_order(request, self.model_admin.keys_in(self._only))

    def get_results(self, request: HttpRequest) -> None:
        super().get_results(request)
        if kept := self.model_admin.keys_in(self._kept)[:MOST_KEPT]:
            listed = self.result_list.values_list("pk", flat=True)
            self.result_list = self._in_order(request, [*listed, *kept])

    def _in_order(self, request: HttpRequest, pks: list[Any]) -> QuerySet[Any]:
        tasks = self.root_queryset.filter(pk__in=pks)
        return tasks.order_by(*self.get_ordering(request, tasks))

    @property
    def reload_url(self) -> str:
        return f"?{self._address.urlencode()}"

    @property
    def refresh_url(self) -> str:
        address = self._address.copy()
        if self.query:
            address[ONLY] = ",".join(str(task.pk) for task in self.result_list)
        return f"?{address.urlencode()}"

    @cached_property
    def overview(self) -> queue.Overview:
        return queue.Overview()

    def headers(self) -> list[dict[str, Any]]:
        return list(result_headers(self))

    def rows(self) -> Iterator[tuple[DownloadTask, list[str]]]:
        waiting = [task.pk for task in self.result_list if task.status == Status.WAITING]
        why = self.overview.why_each_waits(waiting)
        counts = count_tasks([task for task in self.result_list if task.is_batch])
        for task in self.result_list:
            task.why_it_waits, task.task_counts = why.get(task.pk, ""), counts.get(task.pk)
            yield task, list(items_for_result(self, task, None))


def count_tasks(batches: list[DownloadTask]) -> dict[int, Any]:
    """Count each batch's tasks, and those of them that have ended."""
    tasks = DownloadTask.objects.filter(batch__in=batches).values("batch")
    counted = tasks.annotate(count=Count("pk"), ended=Count("pk", filter=~Q(status__in=UNFINISHED)))
    return {each.pk: {"count": 0} for each in batches} | {each["batch"]: each for each in counted}
