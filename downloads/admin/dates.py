from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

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
