"""Marks as partial what was stored as complete although its own rows show that it is short."""

from typing import Any

from django.db import migrations
from django.db.models import Count, Exists, OuterRef, Q, Subquery
from django.db.models.functions import Coalesce


def mark_short_copies(apps: Any, schema_editor: Any) -> None:
    snapshots = apps.get_model("downloads", "Snapshot").objects.filter(gap="")
    comments = apps.get_model("downloads", "Comment").objects

    counts_some = Q(youtube_count=None) | Q(youtube_count__gt=5)
    empty = snapshots.filter(counts_some, finished_at__isnull=False, since=None, row_count=0)
    _mark(apps, empty, "ended_early")

    replies = comments.filter(snapshot=OuterRef("snapshot"), parent_id=OuterRef("comment_id"))
    stored = Subquery(replies.values("parent_id").annotate(count=Count("*")).values("count"))
    threads = comments.filter(snapshot=OuterRef("pk"), parent_id="", reply_count__gt=20)
    far_short = threads.filter(reply_count__gt=Coalesce(stored, 0) * 2)
    _mark(apps, snapshots.filter(Exists(far_short), replies=True), "replies_missing")


def _mark(apps: Any, snapshots: Any, reason: str) -> None:
    tasks, batches = (
        apps.get_model("downloads", name).objects.filter(status="SUCCESS", reason="")
        for name in ("DownloadTask", "Batch")
    )
    for snapshot in snapshots:
        batches.filter(tasks__snapshot=snapshot).update(reason="videos_missing")
        tasks.filter(snapshot=snapshot).update(reason=reason)
        snapshot.gap = reason
        snapshot.save(update_fields=["gap"])


class Migration(migrations.Migration):
    dependencies = [("downloads", "0002_pauses_and_deadlines")]

    operations = [migrations.RunPython(mark_short_copies, migrations.RunPython.noop)]
