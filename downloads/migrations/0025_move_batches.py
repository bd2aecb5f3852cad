"""Moves each batch into the table of tasks, under a key that lies above all of theirs."""

import hashlib
import json
from typing import Any

from django.db import migrations
from django.db.models import F, Max, OuterRef, Q, Subquery
from django.db.models.functions import Coalesce

FILE, FETCH, WATCH = range(3)
COPIED = """user_id status task_conditions task_create_time stored_only queued_at not_before attempt
    lease_until slot failures reason last_error finished_at file row_count awaited no_wait refresh
    quick started_over for_watch links label title_id left_out newest_videos expanded cursor
    unread_lists videos_not_listed out_of_time""".split()  # noqa: SIM905


def move_batches(apps: Any, schema_editor: Any) -> None:
    def rows(name: str, app: str = "downloads") -> Any:
        return apps.get_model(app, name).objects

    tasks = rows("DownloadTask")
    offset = tasks.aggregate(last=Max("pk"))["last"] or 0
    _record_partial_copies(tasks, rows("Excerpt"))
    _date_files(tasks, rows("Excerpt"))
    _copy(rows("Batch"), tasks, offset)
    for owned in (rows("Excerpt"), rows("Submission"), rows("Share", "social")):
        owned.filter(batch__isnull=False).update(task=F("batch") + offset, batch=None)
    rows("Watch").update(task=F("batch") + offset)

    _keep_fuller_copies(rows("BatchEntry"), rows("Excerpt"))
    entry = rows("BatchEntry").filter(task=OuterRef("pk")).annotate(key=F("batch") + offset)
    tasks.filter(pk__lte=offset).update(
        batch=Subquery(entry.values("key")), position=Coalesce(Subquery(entry.values("pk")), 0)
    )
    _move_watched(rows("BatchEntry"), rows("WatchedVideo"))
    tasks.filter(for_watch=True, batch=None, video__isnull=False).delete()

    tasks.filter(stored_only=True).update(purpose=FILE)
    tasks.filter(for_watch=True).update(purpose=WATCH)
    tasks.filter(status="EXPIRED").update(row_count=None, fetched_at=None, oldest_data_at=None)
    rows("Excerpt").filter(task__status="EXPIRED").delete()  # Nothing else would ever do so.
    _note_senders(tasks, rows("Submission"))
    _take_fingerprints(tasks)
    # A full disk now pauses the queue, and fails no task.
    tasks.filter(reason="disk_full").update(reason="too_many_attempts")
    rows("Excerpt").filter(shortfall="disk_full").update(shortfall="too_many_attempts")
    _move_log(rows("ContentType", "contenttypes"), rows("LogEntry", "admin"), offset)


def _record_partial_copies(tasks: Any, excerpts: Any) -> None:
    """The tasks that 0005 copied have no excerpt, and a retry finds their comments through one."""
    copies = tasks.filter(status="SUCCESS", snapshot__isnull=False, excerpts=None)
    for task in copies.exclude(reason="").select_related("snapshot"):
        excerpts.create(
            task=task,
            video_id=task.video_id,
            snapshot=task.snapshot,
            last_comment=task.snapshot.last_comment,
            shortfall=task.reason,
            row_count=task.row_count,
        )


def _date_files(tasks: Any, excerpts: Any) -> None:
    excerpt = excerpts.filter(task=OuterRef("pk"))
    excerpt = excerpt.annotate(oldest=Coalesce("snapshot__oldest_data_at", "snapshot__started_at"))
    tasks.update(
        fetched_at=Subquery(excerpt.values("snapshot__started_at")[:1]),
        oldest_data_at=Subquery(excerpt.values("oldest")[:1]),
    )


def _copy(batches: Any, tasks: Any, offset: int) -> None:
    for batch in batches.order_by("pk").iterator(100):
        tasks.create(
            pk=batch.pk + offset,
            former_number=batch.pk,
            source_id=batch.source_id and batch.source_id + offset,
            fetched_at=batch.comments_up_to,
            oldest_data_at=batch.oldest_data_at or batch.comments_up_to,
            **{name: getattr(batch, name) for name in COPIED},
        )


def _keep_fuller_copies(entries: Any, excerpts: Any) -> None:
    """A retry gave a partial task's place to a new one. Its comments count while that has fewer."""
    for entry in entries.filter(batch__for_watch=False, fallback__snapshot__isnull=False):
        task, earlier = entry.task, entry.fallback
        if task.status != "SUCCESS":
            task.excerpts.all().delete()
            for excerpt in excerpts.filter(task=earlier):
                excerpt.pk, excerpt.task = None, task
                excerpt.save()
            task.fetched_at, task.oldest_data_at = earlier.fetched_at, earlier.oldest_data_at
            task.save()
        elif task.reason and task.snapshot and task.snapshot.row_count < earlier.snapshot.row_count:
            entry.task = earlier
            entry.save()


def _move_watched(entries: Any, watched: Any) -> None:
    found = entries.filter(batch__watch__isnull=False).order_by("pk")
    fields = ("batch__watch", "task__video", "task", "fallback__snapshot", "takes_partial")
    names = ("watch_id", "video_id", "task_id", "earlier_id", "takes_partial")
    watched.bulk_create(
        (
            watched.model(**dict(zip(names, each, strict=True)))
            for each in found.values_list(*fields)
        ),
        batch_size=500,
    )


def _note_senders(tasks: Any, submissions: Any) -> None:
    tasks.filter(awaited=True).update(sender="command")
    for sender, some in ("api", Q(key="")), ("keyed", ~Q(key="")):
        tasks.filter(pk__in=submissions.filter(some).values("task")).update(sender=sender)
    submissions.filter(key="").delete()


def _take_fingerprints(tasks: Any) -> None:
    """A file has that of its owner's download that it was made from, whose key is lower."""
    fingerprints: dict[tuple[int, int], str] = {}
    downloads = tasks.filter(batch=None).order_by("pk")
    columns = "pk", "user", "video__youtube_id", "source"
    for pk, user, video, source in list(downloads.values_list(*columns)):
        row = tasks.filter(pk=pk)
        links = [["video", video]] if video else row.values_list("links", flat=True).get()
        own = hashlib.sha256(json.dumps(sorted(links)).encode()).hexdigest()
        fingerprints[user, pk] = fingerprints.get((user, source), own)
        row.update(links=links, fingerprint=fingerprints[user, pk])


def _move_log(kinds: Any, entries: Any, offset: int) -> None:
    """The permissions for batches go with their kind."""
    if not (batch := kinds.filter(app_label="downloads", model="batch").first()):
        return
    task, _ = kinds.get_or_create(app_label="downloads", model="downloadtask")
    for entry in entries.filter(content_type=batch):
        entry.content_type, entry.object_id = task, str(int(entry.object_id) + offset)
        entry.save()
    batch.delete()


class Migration(migrations.Migration):
    dependencies = [
        ("admin", "0003_logentry_add_action_flag_choices"),
        ("auth", "0012_alter_user_first_name_max_length"),
        ("contenttypes", "0002_remove_content_type_name"),
        ("downloads", "0024_room_for_batches"),
        ("social", "0003_share_batches"),
    ]

    operations = [migrations.RunPython(move_batches)]
