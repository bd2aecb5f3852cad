"""Which of a watch's videos a check fetches. The caller holds the queue's lock."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import datetime, timedelta
from enum import Enum, auto

from downloads import reasons
from downloads.models import UNFINISHED, DownloadTask, Snapshot, Status, Video, Watch, WatchedVideo
from downloads.queue import bases, copies, deadlines, snapshots, submitting, transitions
from downloads.reasons import Reason
from project.chunks import in_chunks
from project.database.bulk import create_all, upsert


class Step(Enum):
    KEEP = auto()
    BEGIN = auto()  # Later copies are compared with the first, which is itself no news.
    REFRESH = auto()
    RESUME = auto()
    GIVE_UP = auto()


def queue_fetches(
    watch: Watch, videos: Sequence[Video], public: Collection[Video], now: datetime
) -> list[Snapshot]:
    """The videos have just been looked up. Return the snapshots that are yet to begin."""
    check, rows = watch.task, _rows(watch, [each.youtube_id for each in videos])
    steps, named = defaultdict(list), {link.value for link in check.sources}
    for video in videos:
        facts = {"is_public": video in public, "is_named": video.youtube_id in named}
        steps[_step(watch, rows.get(video.pk), video, now, **facts)].append(video)
    resumed = [rows[each.pk].task_id for each in steps[Step.RESUME]]
    transitions.requeue(DownloadTask.objects.filter(pk__in=resumed), now)
    chosen = _first_copies(check, steps[Step.BEGIN], now, watch.unseen_since)
    needed_since = watch.needs_changes_since(now)
    for video in steps[Step.REFRESH]:
        previous = _copy(rows.get(video.pk), now)
        chosen[video] = copies.successor(check, video, check.conditions.scope, now, previous)
        chosen[video].unseen_since = needed_since
    create_all([each for each in chosen.values() if not each.pk])
    wanted = {*chosen, *steps[Step.GIVE_UP]}
    in_order = {each: chosen.get(each) for each in videos if each in wanted}
    _replace_tasks(watch, rows, in_order, now, Reason.VIDEO_NOT_FOUND)
    return [each for each in chosen.values() if not each.has_begun]


def drop_unlisted(watch: Watch, youtube_ids: Sequence[str], now: datetime) -> list[str]:
    """A video stays while it has a copy, or one left out by mistake would come back as new.

    Return those to look up, since a channel also stops listing a video that turns private.
    """
    doubtful = []
    for some in in_chunks(youtube_ids):
        idle = [each for each in _rows(watch, some).values() if not each.task.is_unfinished]
        _delete_tasks([each.task_id for each in idle if not _copy(each, now)])
        kept = (each for each in idle if _copy(each, now))
        doubtful += [e.video.youtube_id for e in kept if e.task.reason != Reason.NOT_LISTED]
    return doubtful


def stop_checking(watch: Watch, videos: Sequence[Video], now: datetime) -> None:
    rows = _rows(watch, [each.youtube_id for each in videos])
    _replace_tasks(watch, rows, dict.fromkeys(videos), now, Reason.NOT_LISTED)


def note_listed(watch: Watch, now: datetime) -> None:
    if not watch.task.unread_lists or watch.videos.exists():
        Watch.objects.filter(pk=watch.pk).update(is_listed=True)
    queue_begun_last(watch, now)


def queue_begun_last(watch: Watch, now: datetime) -> None:
    """A video that takes days of quota must not keep the watch from its other videos."""
    begun = watch.task.tasks.filter(status__in=UNFINISHED, snapshot__advanced_at__isnull=False)
    begun.update(queued_at=now + timedelta(microseconds=1))


def plan_renewal(watch: Watch, now: datetime) -> None:
    first = min(_renewals(watch).values(), default=None)
    Watch.objects.filter(pk=watch.pk).update(
        renew_at=first and max(first, now + bases.renewal_step())
    )


def due_videos(watch: Watch, now: datetime) -> list[str]:
    return [youtube_id for youtube_id, due in _renewals(watch).items() if due <= now]


def _step(
    watch: Watch,
    row: WatchedVideo | None,
    video: Video,
    now: datetime,
    *,
    is_public: bool,
    is_named: bool,
) -> Step:
    task = row.task if row else None
    if task and task.is_unfinished:
        return Step.KEEP
    if not is_public:
        return Step.KEEP if task and task.reason == Reason.VIDEO_NOT_FOUND else Step.GIVE_UP
    if not (row and task):
        return Step.REFRESH if watch.is_listed else Step.BEGIN
    if task.status == Status.EXPIRED or task.expires_at <= now:
        return Step.REFRESH if _copy(row, now) else Step.BEGIN
    if not task.snapshot or _came_out_partial(row) or task.reason == Reason.VIDEO_NOT_FOUND:
        return Step.REFRESH
    if task.is_retryable and task.reason not in reasons.LASTING:
        return Step.REFRESH if bases.is_overtaken(task.snapshot) else Step.RESUME
    # Opening the comments need not move the count. Asking costs a unit, so of a list's videos
    # only those are asked whose count belies that their comments are off.
    may_be_open = is_named or (task.reason == Reason.COMMENTS_DISABLED and video.comment_count)
    if task.is_retryable and may_be_open:
        return Step.REFRESH
    has_moved = task.snapshot.youtube_count != video.comment_count
    is_due = task.status == Status.SUCCESS and _renewal_time(task.snapshot) <= now
    return Step.REFRESH if has_moved or is_due else Step.KEEP


def _came_out_partial(row: WatchedVideo | None) -> bool:
    snapshot = row.task.snapshot if row else None
    return bool(snapshot and snapshot.finished_at and snapshot.is_short)


def _first_copies(
    check: DownloadTask, videos: Sequence[Video], now: datetime, unseen_since: datetime
) -> dict[Video, Snapshot]:
    """A new watch does not pay again for what its owner has downloaded."""
    scope, chosen = check.conditions.scope, {}
    last = copies.last_of(check.user_id, videos, scope, now)
    for video in videos:
        if (copy := last.get(video.pk)) and copies.serves(copy, scope):
            is_current = copy.youtube_count == video.comment_count and now < _renewal_time(copy)
            # The changes of a later refresh would pass for the watch's own.
            has_news = copy.is_refresh and (copy.finished_at or now) > unseen_since
            is_fit = is_current and not has_news
            chosen[video] = copy if is_fit else copies.successor(check, video, scope, now, copy)
    others = [each for each in videos if each not in chosen]
    return chosen | dict(zip(others, snapshots.choose_for(check, others, scope, now), strict=True))


def _replace_tasks(
    watch: Watch,
    rows: dict[int, WatchedVideo],
    chosen: dict[Video, Snapshot | None],
    now: datetime,
    why_not: Reason,
) -> None:
    """Give each video a new task. One without a snapshot fails at once."""
    if not chosen:
        return
    positions = submitting.next_positions(watch.task)
    tasks = {
        video: submitting.task_under(
            watch.task,
            video,
            now,
            snapshot=snapshot,
            refresh=bool(snapshot and snapshot.is_refresh),
            # The copy that it built on may be what was wrong.
            quick=not _came_out_partial(rows.get(video.pk)),
            position=rows[video.pk].task.position if video.pk in rows else next(positions),
        )
        for video, snapshot in chosen.items()
    }
    create_all(list(tasks.values()))
    without_snapshot = [each.pk for each in tasks.values() if not each.snapshot]
    transitions.fail(DownloadTask.objects.filter(pk__in=without_snapshot), now, why_not)
    known = [rows[each.pk] for each in tasks if each.pk in rows]
    replaced = [each.task_id for each in known]
    for row in known:
        row.earlier = copy = _copy(row, now)
        row.task, row.takes_partial = tasks[row.video], not copy or _is_about_to_expire(copy, now)
    upsert(WatchedVideo, known, "task", "earlier", "takes_partial")
    _delete_tasks(replaced)
    WatchedVideo.objects.bulk_create(
        WatchedVideo(watch=watch, video=video, task=task)
        for video, task in tasks.items()
        if video.pk not in rows
    )


def _delete_tasks(keys: list[int]) -> None:
    """None of these tasks is leased, since the check has the one slot that watches get."""
    DownloadTask.objects.filter(pk__in=keys).delete()


def _is_about_to_expire(copy: Snapshot, now: datetime) -> bool:
    """A copy near its end must be replaced, or what a partial one found would never be shown."""
    return now >= copy.kept_from + deadlines.fetch_time()


def _rows(watch: Watch, youtube_ids: Sequence[str]) -> dict[int, WatchedVideo]:
    found = watch.videos.with_tasks().filter(video__youtube_id__in=youtube_ids)
    return {each.video_id: each for each in found}


def _copy(row: WatchedVideo | None, now: datetime) -> Snapshot | None:
    snapshot = row.shown if row else None
    return snapshot if snapshot and snapshot.finished_at and now < snapshot.expires_at else None


def _renewals(watch: Watch) -> dict[str, datetime]:
    """Renewal goes by the copy shown, which is older than a partial one that did not replace it."""
    fetched = watch.videos.with_tasks().filter(task__status=Status.SUCCESS)
    return {
        each.video.youtube_id: _renewal_time(each.shown)
        for each in fetched.defer("task__snapshot__cursor", "earlier__cursor")
        if each.shown
    }


def _renewal_time(snapshot: Snapshot) -> datetime:
    return bases.renewal_time(snapshot.video_id, snapshot.kept_from)
