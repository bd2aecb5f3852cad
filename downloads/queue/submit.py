"""Puts a person's request into the queue. Nothing here calls the API."""

from collections.abc import Collection
from datetime import datetime

from django.contrib.auth.models import User
from django.utils.translation import gettext as _

from downloads import limits
from downloads.models import UNFINISHED, DownloadTask, Status, Turn, Video
from downloads.models.conditions import Conditions, Order
from downloads.queue import snapshots, transitions
from downloads.queue.lock import locked
from downloads.queue.wake import wake


class Refused(Exception):
    """The queue will not do this. The message tells a person why."""


def submit_video(
    user: User, youtube_id: str, conditions: Conditions, *, fresh: bool = False
) -> DownloadTask:
    with locked() as queue:
        require_room(user.pk, videos=[youtube_id])
        task = queue_video(user.pk, youtube_id, conditions, queue.now, fresh=fresh)
        note_submission(user, queue.now)
    return task


def submit_stored(user: User, source: DownloadTask, conditions: Conditions) -> DownloadTask:
    """Queue a file of the comments that are stored for `source`, as they stand."""
    with locked() as queue:
        source.refresh_from_db()
        if not source.snapshot:
            raise Refused(_("This download has no stored comments."))
        if conditions.order == Order.RELEVANCE and not source.snapshot.relevance:
            raise Refused(_("YouTube's ranking was not fetched. Submit the link again for that."))
        same = DownloadTask.objects.filter(
            user=user, snapshot=source.snapshot, stored_only=True, status=Status.WAITING
        )
        if task := next((each for each in same if each.valid_conditions == conditions), None):
            return task
        require_room(user.pk, more=1)
        note_submission(user, queue.now)
        return DownloadTask.objects.create(
            user=user,
            video=source.video,
            snapshot=source.snapshot,
            stored_only=True,
            task_conditions=conditions.to_json(),
            task_create_time=queue.now,
            queued_at=queue.now,
        )


def queue_video(
    user_id: int, youtube_id: str, conditions: Conditions, now: datetime, *, fresh: bool
) -> DownloadTask:
    """Create the person's task for this video, or update it. The caller holds the lock."""
    video = Video.objects.get_or_create(youtube_id=youtube_id)[0]
    if task := open_fetch(user_id, youtube_id):
        _update(task, conditions, now, fresh=fresh)
        return task
    return DownloadTask.objects.create(
        user_id=user_id,
        video=video,
        snapshot=snapshots.choose(video, conditions.scope, now, fresh=fresh),
        open_fetch=True,
        task_conditions=conditions.to_json(),
        task_create_time=now,
        queued_at=now,
    )


def open_fetch(user_id: int, youtube_id: str) -> DownloadTask | None:
    tasks = DownloadTask.objects.filter(user_id=user_id, video__youtube_id=youtube_id)
    return tasks.filter(open_fetch=True).first()


def _update(task: DownloadTask, conditions: Conditions, now: datetime, *, fresh: bool) -> None:
    before = task.snapshot_id, task.task_conditions
    if fresh or not snapshots.suits(task, conditions.scope):
        task.snapshot = snapshots.choose(task.video, conditions.scope, now, fresh=fresh)
    task.task_conditions = conditions.to_json()
    if (task.snapshot_id, task.task_conditions) != before:
        task.save(update_fields=["snapshot", "task_conditions"])
        transitions.hand_back(task)  # A worker that has it meets the fence and lets go.


def has_room(user_id: int, *, videos: Collection[str] = (), more: int = 0) -> bool:
    """Whether the person may queue these videos, which may update a task, and `more` new tasks."""
    unfinished = DownloadTask.objects.filter(user_id=user_id, status__in=UNFINISHED)
    excess = unfinished.count() + len(videos) + more - limits.UNFINISHED_TASKS_PER_PERSON
    updated = unfinished.filter(open_fetch=True, video__youtube_id__in=videos)
    return excess <= 0 or excess <= updated.count()


def require_room(user_id: int, *, videos: Collection[str] = (), more: int = 0) -> None:
    if not has_room(user_id, videos=videos, more=more):
        message = _("You can have %(limit)s unfinished downloads. Wait for some, or cancel some.")
        raise Refused(message % {"limit": f"{limits.UNFINISHED_TASKS_PER_PERSON:,}"})


def note_submission(user: User, now: datetime) -> None:
    if not Turn.objects.filter(user=user).update(submitted_at=now):
        Turn.objects.create(user=user, submitted_at=now)
    wake()
