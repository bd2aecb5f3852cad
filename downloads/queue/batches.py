"""Submits several videos, or lists of them, as one batch."""

import hashlib
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta

from django.contrib.auth.models import User
from django.db.models import Exists, OuterRef, Q, QuerySet

from downloads.links import Kind, LeftOut, Link
from downloads.models import UNFINISHED, Batch, BatchEntry, DownloadTask, Status, Work
from downloads.models.conditions import Conditions
from downloads.models.snapshot import retention
from downloads.queue import snapshots, submit, transitions
from downloads.queue.lock import locked
from downloads.reasons import Reason

# More videos than this are queued by a worker, so that submitting always answers at once.
QUEUED_AT_ONCE = 50
MOST_LEFT_OUT = 1000
# A late retry gets this long, although its batch is out of time from the start.
TIME_FOR_A_RETRY = timedelta(hours=1)
# A batch that began late would otherwise expire unfinished, however young its videos are.
LAST_CALL = timedelta(hours=2)


def submit_links(
    user: User,
    links: Sequence[Link],
    conditions: Conditions,
    *,
    newest_videos: int | None = None,
    fresh: bool = False,
    left_out: Sequence[LeftOut] = (),
) -> DownloadTask | Batch:
    """One video becomes a task. Anything else becomes a batch, or rejoins its unfinished one."""
    video_ids = [link.value for link in links if link.kind == Kind.VIDEO]
    if len(links) == len(video_ids) == 1:
        return submit.submit_video(user, video_ids[0], conditions, fresh=fresh)
    same = {"user": user, "fingerprint": fingerprint(links, conditions, newest_videos)}
    with locked() as queue:
        submit.note_submission(user, queue.now)
        unfinished = Batch.objects.filter(**same, stored_only=False, status__in=UNFINISHED)
        if not fresh and (batch := unfinished.last()):
            _update(batch, conditions)
            return batch
        submit.require_room(user.pk, videos=video_ids)
        batch = Batch.objects.create(
            **same,
            links=[list(link) for link in links],
            task_conditions=conditions.to_json(),
            left_out=[list(refusal) for refusal in left_out[:MOST_LEFT_OUT]],
            newest_videos=newest_videos,
            fresh=fresh,
            task_create_time=queue.now,
            queued_at=queue.now,
        )
        if len(links) == len(video_ids) <= QUEUED_AT_ONCE:
            _queue_at_once(batch, video_ids, queue.now)
        return batch


def submit_stored_work(user: User, source: Work, conditions: Conditions) -> DownloadTask | Batch:
    """Queue a file of what is stored for a task or a batch, as it stands."""
    if isinstance(source, DownloadTask):
        return submit.submit_stored(user, source, conditions)
    assert isinstance(source, Batch)
    with locked() as queue:
        source.refresh_from_db()
        submit.note_submission(user, queue.now)
        same = {"user": user, "fingerprint": source.fingerprint, "stored_only": True}
        waiting = Batch.objects.filter(**same, status=Status.WAITING)
        if batch := next((each for each in waiting if each.valid_conditions == conditions), None):
            return batch
        batch = Batch.objects.create(
            **same,
            links=source.links,
            left_out=source.left_out,
            newest_videos=source.newest_videos,
            expanded=source.expanded,
            unread_lists=source.unread_lists,
            videos_not_listed=source.videos_not_listed,
            task_conditions=conditions.to_json(),
            task_create_time=queue.now,
            queued_at=queue.now,
        )
        _enter(batch, source.entries.order_by("pk").values_list("task", flat=True))
        return batch


def fingerprint(links: Sequence[Link], conditions: Conditions, newest_videos: int | None) -> str:
    scope = Conditions.from_json(conditions.to_json()).scope  # With its time in UTC.
    request = sorted(f"{kind} {value}" for kind, value in links), scope, newest_videos
    return hashlib.sha256(repr(request).encode()).hexdigest()


def add_videos(batch: Batch, youtube_ids: Sequence[str], now: datetime) -> list[DownloadTask]:
    """Queue those that the batch lacks. The caller holds the queue's lock."""
    present = batch.tasks.filter(video__youtube_id__in=youtube_ids)
    known = set(present.values_list("video__youtube_id", flat=True))
    tasks = [queue_for(batch, each, now) for each in youtube_ids if each not in known]
    _enter(batch, [task.pk for task in tasks])
    return tasks


def queue_for(batch: Batch, youtube_id: str, now: datetime) -> DownloadTask:
    """Unlike a video submitted by itself, a batch never cuts down a task that is already queued."""
    conditions = batch.conditions
    queued = submit.open_fetch(batch.user_id, youtube_id)
    if queued and (own := queued.valid_conditions):
        conditions = own.with_scope(own.scope.widened(conditions.scope))
    return submit.queue_video(batch.user_id, youtube_id, conditions, now, fresh=batch.fresh)


def own_tasks(batch: Batch) -> QuerySet[DownloadTask]:
    """Its unfinished tasks that were not queued before it, and that no other batch waits for."""
    others = Batch.objects.filter(status__in=UNFINISHED, stored_only=False).exclude(pk=batch.pk)
    tasks = batch.tasks.filter(status__in=UNFINISHED, task_create_time__gte=batch.task_create_time)
    return tasks.exclude(batches__in=others)


def close_overdue(now: datetime) -> None:
    """Stop batches while there is time to download their file. The caller holds the lock."""
    cutoff = now - snapshots.fetch_time()
    old_videos = BatchEntry.objects.filter(
        batch=OuterRef("pk"),
        task__snapshot__started_at__lte=cutoff,
        task__snapshot__row_count__gt=0,
    )
    overdue = Batch.objects.filter(
        Q(Exists(old_videos)) | Q(queued_at__lte=now - retention() + LAST_CALL),
        queued_at__lte=now - TIME_FOR_A_RETRY,
        status=Status.WAITING,
        stored_only=False,
        out_of_time=False,
    )
    for batch in overdue:
        for task in own_tasks(batch).filter(snapshot__finished_at=None):
            transitions.fail(task, now, Reason.OUT_OF_TIME)
        batch.out_of_time = True
        batch.save(update_fields=["out_of_time"])


def _queue_at_once(batch: Batch, youtube_ids: list[str], now: datetime) -> None:
    tasks = add_videos(batch, youtube_ids, now)
    # What is left for a worker is to look the videos up, 50 for one unit.
    batch.cursor = {"link": len(youtube_ids)}
    batch.expanded = all(task.snapshot and task.snapshot.video_checked for task in tasks)
    batch.save(update_fields=["cursor", "expanded"])


def _enter(batch: Batch, task_ids: Iterable[int]) -> None:
    entries = [BatchEntry(batch=batch, task_id=each) for each in task_ids]
    BatchEntry.objects.bulk_create(entries)


def _update(batch: Batch, conditions: Conditions) -> None:
    if batch.task_conditions != conditions.to_json():
        batch.task_conditions = conditions.to_json()
        batch.save(update_fields=["task_conditions"])
        transitions.hand_back(batch)
