"""A refresh reads everything unless it is quick, and "Fetch now" is such a refresh."""

from typing import Any

from django.db import migrations, models
from django.db.models import F, Max, Q
from django.db.models.functions import Coalesce

KINDS = ("batch", "downloadtask")


def translate_requests(apps: Any, schema_editor: Any) -> None:
    for kind in KINDS:
        works = apps.get_model("downloads", kind).objects
        works.filter(refresh=True, fresh=False, for_watch=False).update(quick=True)
        works.filter(awaited=True).update(no_wait=True)  # Each was to be collected at any time.
        pending = works.filter(Q(awaited=True) | Q(status__in=["WAITING", "DOING"]), fresh=True)
        # The changes in a snapshot that it has joined are somebody else's.
        snapshot = "tasks__snapshot" if kind == "batch" else "snapshot"
        own = pending.exclude(**{f"{snapshot}__is_refresh": True})
        works.filter(pk__in=list(own.values_list("pk", flat=True))).update(refresh=True)


def mark_short_copies(apps: Any, schema_editor: Any) -> None:
    """They were called complete. The files that were written of them stay as they are."""
    snapshots = apps.get_model("downloads", "Snapshot").objects.exclude(finished_at=None)
    whole = snapshots.filter(gap="", newest=None, since=None, replies=True, threads_gone=0)
    whole.filter(
        Q(youtube_count__gt=F("row_count") + 10), youtube_count__gt=F("row_count") * 4.0 / 3
    ).update(gap="below_count", gap_counted=F("youtube_count"), gap_given=F("row_count"))
    short = {"snapshot__in": snapshots.filter(gap="below_count")}
    excerpts = apps.get_model("downloads", "Excerpt").objects.filter(**short, shortfall="")
    batches, tasks = (
        apps.get_model("downloads", kind).objects.filter(status="SUCCESS", reason="")
        for kind in KINDS
    )
    batches.filter(pk__in=excerpts.values("batch")).update(reason="videos_missing")
    tasks.filter(**short).update(reason="below_count")
    excerpts.update(shortfall="below_count")


def fill_new_fields(apps: Any, schema_editor: Any) -> None:
    snapshots = apps.get_model("downloads", "Snapshot").objects.filter(is_refresh=True)
    snapshots.update(new_since=Coalesce("compared_with", "started_at"))
    apps.get_model("downloads", "BatchEntry").objects.update(takes_partial=False)
    latest = apps.get_model("downloads", "Turn").objects.aggregate(at=Max("served_at"))["at"]
    apps.get_model("downloads", "QueueControl").objects.update(clock_at=latest)


class Migration(migrations.Migration):
    dependencies = [("downloads", "0018_date_of_kept_file")]

    operations = [
        *(
            migrations.AddField(kind, name, models.BooleanField(default=False, editable=False))
            for kind in KINDS
            for name in ("no_wait", "quick", "started_over")
        ),
        migrations.AddField("snapshot", "gap_counted", models.PositiveIntegerField(default=0)),
        migrations.AddField("snapshot", "gap_given", models.PositiveIntegerField(default=0)),
        migrations.AddField("snapshot", "new_since", models.DateTimeField(null=True)),
        migrations.AddField("queuecontrol", "clock_at", models.DateTimeField(null=True)),
        migrations.RenameField("batchentry", "is_second_try", "takes_partial"),
        migrations.RunPython(translate_requests),
        migrations.RunPython(mark_short_copies),
        migrations.RunPython(fill_new_fields),
        *(migrations.RemoveField(kind, "fresh") for kind in KINDS),
    ]
