"""Records what each file holds, and gives each batch tasks of its own."""

import math
from typing import Any

from django.db import migrations
from django.db.models import Max, OuterRef, Q, Subquery
from django.db.models.functions import Coalesce

UNFINISHED = ("WAITING", "DOING")
MADE_EARLY = ("unfinished", "quota_ended", "videos_missing")


def part_requests(apps: Any, schema_editor: Any) -> None:
    note_last_comments(apps)
    note_sources(apps)
    record_files_of_tasks(apps)
    record_files_of_batches(apps)
    give_batches_their_own_tasks(apps)
    keep_waiting_tasks_fresh(apps)


def note_last_comments(apps: Any) -> None:
    comments = apps.get_model("downloads", "Comment").objects.filter(snapshot=OuterRef("pk"))
    last = comments.values("snapshot").annotate(last=Max("pk")).values("last")
    apps.get_model("downloads", "Snapshot").objects.update(last_comment=Coalesce(Subquery(last), 0))


def note_sources(apps: Any) -> None:
    """A file of stored comments was made from its owner's last fetch of the same."""
    for name, same in [("DownloadTask", "snapshot_id"), ("Batch", "fingerprint")]:
        works = apps.get_model("downloads", name).objects.exclude(status="EXPIRED")
        for work in works.filter(stored_only=True):
            earlier = works.filter(user=work.user_id, stored_only=False, pk__lt=work.pk)
            source = earlier.filter(**{same: getattr(work, same)}).last()
            works.filter(pk=work.pk).update(source=source)


def record_files_of_tasks(apps: Any) -> None:
    excerpts = apps.get_model("downloads", "Excerpt").objects
    tasks = apps.get_model("downloads", "DownloadTask").objects.select_related("snapshot")
    rows = [
        excerpts.model(task=task, row_count=task.row_count, **_in_file(apps, task, [task])[0])
        for task in tasks.filter(status="SUCCESS", snapshot__isnull=False)
    ]
    excerpts.bulk_create(rows, batch_size=500)


def record_files_of_batches(apps: Any) -> None:
    excerpts = apps.get_model("downloads", "Excerpt").objects
    batches = apps.get_model("downloads", "Batch").objects
    for batch in batches.filter(Q(status="SUCCESS") | Q(stored_only=True)):
        entries = batch.entries.select_related("task__snapshot").order_by("pk")
        if batch.status != "EXPIRED":
            held = _in_file(apps, batch, [each.task for each in entries])
            excerpts.bulk_create([excerpts.model(batch=batch, **each) for each in held], 500)
            starts = [each["snapshot"].started_at for each in held if each["snapshot"]]
            if starts and not batch.comments_up_to:
                batches.filter(pk=batch.pk).update(comments_up_to=min(starts))
        if batch.stored_only:
            entries.delete()  # They were its source's tasks.


def give_batches_their_own_tasks(apps: Any) -> None:
    """A task stays with the request that made it. Any other gets a copy, on the same snapshot."""
    entries = apps.get_model("downloads", "BatchEntry").objects
    owned = set()
    for batch in apps.get_model("downloads", "Batch").objects.order_by("pk"):
        for entry in entries.filter(batch=batch).select_related("task__snapshot"):
            task = entry.task
            is_its_own = task.task_create_time >= batch.task_create_time and task.pk not in owned
            if is_its_own and not task.awaited and _scope(task) == _scope(batch):
                owned.add(task.pk)
            else:
                entries.filter(pk=entry.pk).update(task=_copy_for(batch, task))


def keep_waiting_tasks_fresh(apps: Any) -> None:
    """Asking for a fresh copy left no mark, so no task may settle for a copy older than itself."""
    tasks = apps.get_model("downloads", "DownloadTask").objects
    waiting = tasks.filter(status__in=UNFINISHED, awaited=False, snapshot__advanced_at=None)
    waiting.filter(stored_only=False).update(fresh=True)


def _in_file(apps: Any, work: Any, tasks: list[Any]) -> list[dict[str, Any]]:
    """An excerpt for each task, without what has arrived since the file was written."""
    held = [_fetched(task, work) for task in tasks]
    snapshots = [each["snapshot"] for each in held if each["snapshot"]]
    if work.status != "SUCCESS" or work.reason not in MADE_EARLY:
        return held
    last = _last_in_file(apps, work, snapshots)
    for each in held:
        if not (snapshot := each["snapshot"]):
            continue
        if snapshot.started_at > work.finished_at:
            each.update(snapshot=None, last_comment=0, shortfall="unfinished")
        elif not snapshot.finished_at or snapshot.finished_at > work.finished_at:
            each.update(last_comment=min(last, snapshot.last_comment), shortfall="unfinished")
    return held


def _last_in_file(apps: Any, work: Any, snapshots: list[Any]) -> float:
    """Rows arrive in the order of their ids, so a file that took them all tells how far it read."""
    took_all = all(_scope_of_snapshot(each) == _scope(work) for each in snapshots)
    if _conditions(work).get("filters") or not took_all:
        return math.inf
    comments = apps.get_model("downloads", "Comment").objects.filter(snapshot__in=snapshots)
    ids = comments.order_by("pk").values_list("pk", flat=True)
    return max(ids[max(work.row_count - 1, 0) : work.row_count], default=0)


def _fetched(task: Any, work: Any) -> dict[str, Any]:
    snapshot = task.snapshot
    if not snapshot or not _covers(snapshot, work):
        shortfall = "not_fetched"
    else:
        shortfall = snapshot.gap if snapshot.finished_at else "unfinished"
    has_data = snapshot and (snapshot.cursor or snapshot.row_count or snapshot.finished_at)
    return {
        "video_id": task.video_id,
        "snapshot": snapshot if has_data else None,
        "last_comment": snapshot.last_comment if has_data else 0,
        "shortfall": task.reason if shortfall and task.status == "FAILED" else shortfall,
    }


def _copy_for(batch: Any, task: Any) -> Any:
    """A finished copy has no file of its own until someone asks for one."""
    state = {"status": task.status, "reason": task.reason, "finished_at": task.finished_at}
    # Its claim finds out whether a fetch of another scope will do.
    is_in_doubt = batch.status in UNFINISHED and _scope(task) != _scope(batch)
    if task.status in UNFINISHED or (task.status == "SUCCESS" and is_in_doubt):
        status = "WAITING" if batch.status in UNFINISHED else "CANCEL"
        state = {"status": status, "finished_at": batch.finished_at}
    elif task.status == "SUCCESS":
        state["reason"] = _fetched(task, batch)["shortfall"]
        state["row_count"] = task.row_count if _scope(task) == _scope(batch) else None
    return type(task).objects.create(
        user_id=batch.user_id,
        video_id=task.video_id,
        snapshot=task.snapshot,
        task_conditions=batch.task_conditions,
        task_create_time=batch.task_create_time,
        queued_at=task.queued_at,
        **state,
    )


def _covers(snapshot: Any, work: Any) -> bool:
    _, newest, since, replies = _scope(work)
    _, most, earliest, has_replies = _scope_of_snapshot(snapshot)
    return bool(
        (has_replies or not replies)
        and (most is None or (newest and newest <= most))
        and (earliest is None or (since and since >= earliest))
    )


def _scope_of_snapshot(snapshot: Any) -> tuple[Any, ...]:
    since = snapshot.since and snapshot.since.isoformat()  # In UTC, as conditions spell it.
    return snapshot.relevance, snapshot.newest, since, snapshot.replies


def _scope(work: Any) -> tuple[Any, ...]:
    conditions = _conditions(work)
    is_ranked = conditions.get("order") == "relevance"
    return (
        is_ranked,
        conditions.get("newest"),
        conditions.get("since"),
        conditions.get("replies", True),
    )


def _conditions(work: Any) -> dict[str, Any]:
    return work.task_conditions if isinstance(work.task_conditions, dict) else {}


class Migration(migrations.Migration):
    dependencies = [("downloads", "0004_excerpts")]

    operations = [migrations.RunPython(part_requests)]
