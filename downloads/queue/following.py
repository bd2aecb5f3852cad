"""Which of a watch's videos a check fetches. The caller holds the queue's lock."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import datetime, timedelta
from enum import Enum, auto

from django.db.models import Exists, OuterRef, Q, QuerySet

from downloads import reasons
from downloads.models import (
    UNFINISHED,
    Batch,
    BatchEntry,
    DownloadTask,
    Snapshot,
    Status,
    Video,
    Watch,
)
from downloads.models.snapshot import retention
from downloads.queue import copies, deadlines, snapshots, submitting, transitions
from downloads.reasons import Reason
from project.chunks import in_chunks
from project.database.bulk import create_all, upsert

GOLDEN_RATIO = 0.618034  # Its multiples spread evenly between 0 and 1, however many are taken.


class Step(Enum):
    KEEP = auto()
    BEGIN = auto()  # Its first copy is what later ones are held against, and is no news.
    REFRESH = auto()
    RESUME = auto()
    GIVE_UP = auto()


def follow(
    batch: Batch, videos: Sequence[Video], public: Collection[Video], now: datetime
) -> list[Snapshot]:
    """The videos have just been looked up. Return the snapshots that are yet to begin."""
    watch = Watch.objects.get(batch=batch)
    entries = _entries(batch, [each.youtube_id for each in videos])
    steps, named = defaultdict(list), {link.value for link in batch.sources}
    for video in videos:
        facts = {"is_public": video in public, "is_named": video.youtube_id in named}
        step = _step(watch, entries.get(video.pk), video, now, **facts)
        steps[step].append(video)
    resumed = [entries[each.pk].task_id for each in steps[Step.RESUME]]
    transitions.requeue(DownloadTask.objects.filter(pk__in=resumed), now)
    chosen = _first_copies(batch, steps[Step.BEGIN], now, watch.unseen_since)
    needed_since = watch.needs_changes_since(now)
    for video in steps[Step.REFRESH]:
        previous = _copy(entries.get(video.pk), now)
        chosen[video] = copies.successor(batch, video, batch.conditions.scope, now, previous)
        chosen[video].unseen_since = needed_since
    create_all([each for each in chosen.values() if not each.pk])
    wanted = {*chosen, *steps[Step.GIVE_UP]}
    in_order = {each: chosen.get(each) for each in videos if each in wanted}
    _replace_tasks(batch, entries, in_order, now, Reason.VIDEO_NOT_FOUND)
    return [each for each in chosen.values() if not each.has_begun]


def drop_unlisted(batch: Batch, youtube_ids: Sequence[str], now: datetime) -> list[str]:
    """Each stays while it has a copy, or one left out by mistake would come back as new.

    Return those to look up, since a channel also stops listing a video that turns private.
    """
    doubtful = []
    for some in in_chunks(youtube_ids):
        idle = [each for each in _entries(batch, some).values() if not each.task.is_unfinished]
        BatchEntry.objects.filter(
            pk__in=[each.pk for each in idle if not _copy(each, now)]
        ).delete()
        kept = (each.task for each in idle if _copy(each, now))
        doubtful += [task.video.youtube_id for task in kept if task.reason != Reason.NOT_LISTED]
    return doubtful


def stop_following(batch: Batch, videos: Sequence[Video], now: datetime) -> None:
    entries = _entries(batch, [each.youtube_id for each in videos])
    _replace_tasks(batch, entries, dict.fromkeys(videos), now, Reason.NOT_LISTED)


def note_listed(batch: Batch, now: datetime) -> None:
    if not batch.unread_lists or batch.entries.exists():
        Watch.objects.filter(batch=batch).update(is_listed=True)
    send_back_begun(batch, now)


def send_back_begun(batch: Batch, now: datetime) -> None:
    """A video that takes days of quota must not keep the watch from its other videos."""
    begun = batch.tasks.filter(status__in=UNFINISHED, snapshot__advanced_at__isnull=False)
    begun.update(queued_at=now + timedelta(microseconds=1))


def plan_renewal(batch: Batch, now: datetime) -> None:
    first = min(_renewals(batch).values(), default=None)
    Watch.objects.filter(batch=batch).update(renew_at=first and max(first, now + renewal_step()))


def due_videos(batch: Batch, now: datetime) -> list[str]:
    return [youtube_id for youtube_id, due in _renewals(batch).items() if due <= now]


def renewal_step() -> timedelta:
    """A day, unless copies are kept for fewer than 30."""
    return retention() / 30


def superseded_tasks() -> QuerySet[DownloadTask]:
    """A watch's tasks whose copies it neither shows nor may have to show again."""
    is_whole = Q(task__status=Status.SUCCESS, task__reason="")
    # A digest's query finds the text of removed comments in the copy before.
    is_searched = Q(batch__status__in=UNFINISHED, batch__watch__mail_query__gt="")
    needed = BatchEntry.objects.filter(~is_whole | is_searched, fallback=OuterRef("pk"))
    return DownloadTask.objects.filter(
        ~Exists(needed), for_watch=True, entries=None, lease_until=None
    )


def _step(
    watch: Watch,
    entry: BatchEntry | None,
    video: Video,
    now: datetime,
    *,
    is_public: bool,
    is_named: bool,
) -> Step:
    task = entry.task if entry else None
    if task and task.is_unfinished:
        return Step.KEEP
    if not is_public:
        return Step.KEEP if task and task.reason == Reason.VIDEO_NOT_FOUND else Step.GIVE_UP
    if not (entry and task):
        return Step.REFRESH if watch.is_listed else Step.BEGIN
    if task.status == Status.EXPIRED or task.expires_at <= now:
        return Step.REFRESH if _copy(entry, now) else Step.BEGIN
    is_partial = task.snapshot and task.snapshot.finished_at and task.snapshot.is_short
    if not task.snapshot or is_partial or task.reason == Reason.VIDEO_NOT_FOUND:
        return Step.REFRESH
    if task.is_retryable and task.reason not in reasons.LASTING:
        return Step.RESUME
    # Opening the comments need not move the count. Asking costs a unit, so of a list's videos
    # only those are asked whose count belies that their comments are off.
    may_be_open = is_named or (task.reason == Reason.COMMENTS_DISABLED and video.comment_count)
    if task.is_retryable and may_be_open:
        return Step.REFRESH
    has_moved = task.snapshot.youtube_count != video.comment_count
    is_due = task.status == Status.SUCCESS and _renewal_time(task.snapshot) <= now
    return Step.REFRESH if has_moved or is_due else Step.KEEP


def _first_copies(
    batch: Batch, videos: Sequence[Video], now: datetime, unseen_since: datetime
) -> dict[Video, Snapshot]:
    """What its owner has downloaded is not paid for again."""
    scope, chosen = batch.conditions.scope, {}
    last = copies.last_of(batch.user_id, videos, scope, now)
    for video in videos:
        if (copy := last.get(video.pk)) and copies.serves(copy, scope):
            is_current = copy.youtube_count == video.comment_count and now < _renewal_time(copy)
            # The changes of a later refresh would pass for the watch's own.
            has_news = copy.is_refresh and (copy.finished_at or now) > unseen_since
            is_fit = is_current and not has_news
            chosen[video] = copy if is_fit else copies.successor(batch, video, scope, now, copy)
    others = [each for each in videos if each not in chosen]
    return chosen | dict(zip(others, snapshots.choose_for(batch, others, scope, now), strict=True))


def _replace_tasks(
    batch: Batch,
    entries: dict[int, BatchEntry],
    chosen: dict[Video, Snapshot | None],
    now: datetime,
    why_not: Reason,
) -> None:
    """Give each video a new task. One without a snapshot fails at once."""
    asked = {
        "user_id": batch.user_id,
        "for_watch": True,
        **submitting.asked_now(batch.conditions, now),
    }
    tasks = [
        DownloadTask(
            video=video, snapshot=snapshot, refresh=bool(snapshot and snapshot.is_refresh), **asked
        )
        for video, snapshot in chosen.items()
    ]
    create_all(tasks)
    hopeless = [each.pk for each in tasks if not each.snapshot]
    transitions.fail(DownloadTask.objects.filter(pk__in=hopeless), now, why_not)
    known = []
    for task in tasks:
        if entry := entries.get(task.video_id):
            copy = _copy(entry, now)
            entry.takes_partial = not copy or _is_about_to_expire(copy, now)
            entry.task, entry.fallback = task, entry.shown if copy else None
            known.append(entry)
    upsert(BatchEntry, known, "task", "fallback", "takes_partial")
    new = (BatchEntry(batch=batch, task=task) for task in tasks if task.video_id not in entries)
    BatchEntry.objects.bulk_create(new)


def _is_about_to_expire(copy: Snapshot, now: datetime) -> bool:
    """It must then give way, or what a partial copy has found would never be shown."""
    return now >= copy.kept_from + deadlines.fetch_time()


def _entries(batch: Batch, youtube_ids: Sequence[str]) -> dict[int, BatchEntry]:
    found = batch.watched_entries().filter(task__video__youtube_id__in=youtube_ids)
    return {each.task.video_id: each for each in found}


def _copy(entry: BatchEntry | None, now: datetime) -> Snapshot | None:
    snapshot = entry.shown.snapshot if entry else None
    return snapshot if snapshot and snapshot.finished_at and now < snapshot.expires_at else None


def _renewals(batch: Batch) -> dict[str, datetime]:
    """By the copy that is shown, which is older than a partial one that did not replace it."""
    fetched = batch.watched_entries().filter(task__status=Status.SUCCESS)
    return {
        each.task.video.youtube_id: _renewal_time(each.shown.snapshot)
        for each in fetched.defer("task__snapshot__cursor", "fallback__snapshot__cursor")
        if each.shown.snapshot
    }


def _renewal_time(snapshot: Snapshot) -> datetime:
    """Each video has its own place between half its life and a few days before the end."""
    span = max(deadlines.fetch_time() - retention() / 2 - renewal_step(), timedelta())
    return snapshot.half_life_at + span * (snapshot.video_id * GOLDEN_RATIO % 1)
