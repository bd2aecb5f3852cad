"""Corrects the times that were stored while the clock was fast. The caller holds the lock.

Left in the future, they would delay tasks, hide a watch's news and pass for fresh.
"""

from collections.abc import Iterator, Mapping
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.db.models import Model, QuerySet

from downloads import clock
from downloads.models import (
    ChangeSet,
    DownloadTask,
    ListTitle,
    Notice,
    QueueControl,
    QuotaUse,
    Snapshot,
    Submission,
    Turn,
    Video,
    Watch,
)
from project import jobs

Fields = Mapping[type[Model], tuple[str, ...]]

# The true times of these readings are unknown, so they become too old to be reused.
READINGS: Fields = {
    Snapshot: (
        "started_at",
        "counted_at",
        "compared_with",
        "new_since",
        "carried_from",
        "oldest_data_at",
    ),
    DownloadTask: ("fetched_at", "oldest_data_at"),
    Video: ("refreshed_at",),
    ListTitle: ("read_at",),
    Submission: ("made_at",),
}
LEAST_AGE = timedelta(hours=1)
# These times are compared with each other, so they keep their order.
EVENTS: Fields = {
    DownloadTask: ("task_create_time", "queued_at", "finished_at"),
    Turn: ("submitted_at", "served_at"),
    Snapshot: ("advanced_at", "finished_at", "unseen_since"),
    ChangeSet: ("noticed_at", "new_at"),
    Watch: ("created_at", "checked_at", "looked_at", "seen_until", "shown_since", "digested_until"),
}
# These waits end at once. One whose cause remains comes back.
WAITS: Fields = {
    DownloadTask: ("not_before",),
    QueueControl: ("fetch_pause_until", "trouble_since"),
    Watch: ("renew_at",),
    Notice: ("not_before",),
}


def correct(now: datetime) -> None:
    too_old = now - LEAST_AGE - timedelta(minutes=settings.REUSE_MINUTES)
    for fields, moment in ((READINGS, too_old), (WAITS, now)):
        for rows, name in _after(now, fields):
            rows.update(**{name: moment})
    _correct_in_order(now)
    QueueControl.objects.filter(last_tick__gt=now).update(last_tick=None)
    QuotaUse.objects.filter(day__gt=clock.quota_day(now)).delete()
    jobs.end_waits()


def _correct_in_order(now: datetime) -> None:
    found = [(rows.model, name, list(rows.only(name))) for rows, name in _after(now, EVENTS)]
    times = sorted({getattr(row, name) for _, name, rows in found for row in rows}, reverse=True)
    moved = {time: now - timedelta(microseconds=place) for place, time in enumerate(times, 1)}
    for model, name, rows in found:
        for row in rows:
            setattr(row, name, moved[getattr(row, name)])
        model._default_manager.bulk_update(rows, [name], batch_size=200)


def _after(now: datetime, fields: Fields) -> Iterator[tuple[QuerySet[Any], str]]:
    for model, names in fields.items():
        for name in names:
            yield model._default_manager.filter(**{f"{name}__gt": now}), name
