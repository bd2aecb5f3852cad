"""The admin's date drill-down, by index look-ups.

Django's own reads every row's date, and on MySQL needs the server's time zone tables.
"""

from collections.abc import Iterator
from copy import copy
from datetime import datetime, timedelta
from typing import Any

from django import template
from django.contrib.admin.templatetags.admin_list import date_hierarchy
from django.db.models import QuerySet
from django.utils import timezone

register = template.Library()


@register.inclusion_tag("admin/date_hierarchy.html")
def date_drilldown(changelist: Any) -> dict[str, Any] | None:
    changelist = copy(changelist)
    changelist.queryset = _Dates(changelist.queryset, changelist.date_hierarchy)
    return date_hierarchy(changelist)


class _Dates:
    """Answers the two questions that `date_hierarchy` asks of a queryset."""

    def __init__(self, rows: QuerySet[Any], field: str) -> None:
        self.field = field
        self.times = rows.prefetch_related(None).order_by(field).values_list(field, flat=True)

    def aggregate(self, **unused: object) -> dict[str, datetime | None]:
        return {"first": self.times.first(), "last": self.times.last()}

    def datetimes(self, field: str, kind: str) -> Iterator[datetime]:
        moment = self.times.first()
        while moment:
            local = timezone.localtime(moment)
            yield local
            moment = self.times.filter(**{f"{field}__gte": _start_of_next(kind, local)}).first()


def _start_of_next(kind: str, local: datetime) -> datetime:
    day = local.replace(hour=0, minute=0, second=0, microsecond=0)
    if kind == "year":
        return day.replace(year=day.year + 1, month=1, day=1)
    if kind == "month":
        return (day.replace(day=28) + timedelta(days=4)).replace(day=1)
    return day + timedelta(days=1)
