"""Counts units for each download, beginning with those that its watch or its snapshots recorded."""

from collections import Counter, defaultdict
from typing import Any
from zoneinfo import ZoneInfo

from django.db import migrations, models
from django.db.models import F, OuterRef, Subquery
from django.utils import timezone

FILE, WATCH = 0, 2
QUOTA_ZONE = ZoneInfo("America/Los_Angeles")
KEYS_PER_QUERY = 900


def count_units(apps: Any, schema_editor: Any) -> None:
    tasks, watches = (
        apps.get_model("downloads", name).objects for name in ("DownloadTask", "Watch")
    )
    own = watches.filter(task=OuterRef("pk")).values("units")
    tasks.filter(pk__in=watches.values("task")).update(units=Subquery(own))
    watches.update(units_before_check=F("units") - F("last_units"))

    today = timezone.localdate(timezone=QUOTA_ZONE)
    for (units, units_today), keys in _by_amounts(tasks, today).items():
        of_today = {"units_that_day": units_today, "spent_on": today} if units_today else {}
        for start in range(0, len(keys), KEYS_PER_QUERY):
            some = tasks.filter(pk__in=keys[start : start + KEYS_PER_QUERY])
            some.update(units=units, **of_today)


def _by_amounts(tasks: Any, today: Any) -> dict[tuple[int, int], list[int]]:
    """A snapshot counts for the first task that fetched it, and for the day on which it began."""
    in_all: Counter[int] = Counter()
    of_today: Counter[int] = Counter()
    counted = set()
    fetches = tasks.filter(snapshot__units__gt=0).exclude(purpose=FILE).order_by("pk")
    fields = ("pk", "batch", "purpose", "snapshot", "snapshot__units", "snapshot__started_at")
    for pk, batch, purpose, snapshot, units, began in fetches.values_list(*fields):
        if snapshot not in counted and purpose != WATCH:
            in_all[batch or pk] += units
            of_today[batch or pk] += units * (timezone.localdate(began, QUOTA_ZONE) == today)
        counted.add(snapshot)
    keys = defaultdict(list)
    for pk, units in in_all.items():
        keys[units, of_today[pk]].append(pk)
    return keys


class Migration(migrations.Migration):
    dependencies = [("downloads", "0027_job_paths")]

    operations = [
        migrations.AlterModelOptions(
            "downloadtask", {"verbose_name": "download", "verbose_name_plural": "downloads"}
        ),
        migrations.AddField(
            "downloadtask", "retried_by_staff", models.BooleanField(default=False, editable=False)
        ),
        migrations.AddField(
            "downloadtask",
            "units",
            models.PositiveBigIntegerField(default=0, verbose_name="units in all"),
        ),
        migrations.AddField(
            "downloadtask", "units_that_day", models.PositiveIntegerField(default=0, editable=False)
        ),
        migrations.AddField(
            "downloadtask", "spent_on", models.DateField(editable=False, null=True)
        ),
        migrations.AddField(
            "watch", "units_before_check", models.PositiveBigIntegerField(default=0)
        ),
        migrations.RunPython(count_units),
        migrations.RemoveField("watch", "units"),
        migrations.RemoveField("watch", "last_units"),
        migrations.AddIndex(
            "downloadtask",
            models.Index(
                fields=["batch", "task_create_time", "purpose", "user"], name="task_by_time"
            ),
        ),
    ]
