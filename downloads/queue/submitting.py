"""Puts a person's download into the queue. Nothing here calls the API."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import count
from typing import Any, NamedTuple

from django.contrib.auth.models import User
from django.db.models import Max

from downloads import limits
from downloads.links import Kind, LeftOut, Link
from downloads.models import UNFINISHED, DownloadTask, Purpose, Sender, Turn, Video
from downloads.models.conditions import Conditions, require_allowed
from downloads.models.task import BUILT_IN_ACCOUNT
from downloads.queue import repeats, snapshots, transitions
from downloads.queue.control import locked, wake
from downloads.refusals import Refusal, Refused
from project.database.bulk import create_all
from project.models import Preferences

# More videos than this are queued by a worker, so that submitting always answers at once.
QUEUED_AT_ONCE = 50


class Receipt(NamedTuple):
    download: DownloadTask
    is_repeat: bool  # It was in the queue already.


def draft(
    user: User,
    links: Sequence[Link],
    conditions: Conditions,
    *,
    left_out: Sequence[LeftOut] = (),
    **options: Any,
) -> DownloadTask:
    """Return what is asked for as a row that is not saved yet. `options` are its other fields."""
    asked = DownloadTask(user=user, task_conditions=conditions.to_json(), **options)
    asked.set_links(links, left_out)
    asked.video_scope.require_use(links)
    if _has_one_video_link(asked):
        asked.stored_video_scope = {}
    if _is_one_video(asked):
        asked.label, asked.left_out, asked.chosen = "", [], []
    asked.fingerprint = asked.own_fingerprint
    return asked


def submit(user: User, links: Sequence[Link], conditions: Conditions, **options: Any) -> Receipt:
    """One video becomes a task, and anything else a batch. `options` are those of `draft`."""
    asked = draft(user, links, conditions, **options)
    youtube_ids = asked.chosen or [link.value for link in links if link.kind == Kind.VIDEO]
    with locked() as state:
        note_submission(user.pk, state.now)
        asked.task_create_time = asked.queued_at = state.now
        if earlier := repeats.repeated(asked, state.now):
            _update(earlier[0], conditions, state.now)
            return Receipt(earlier[0], is_repeat=True)
        require_room(user.pk, len(youtube_ids))
        asked.label = asked.label or _label_so_far(asked)
        take_over_searches(asked)
        if _is_one_video(asked):
            [asked.video] = videos = videos_named(youtube_ids)
            [asked.snapshot] = snapshots.choose_for(asked, videos, conditions.scope, state.now)
        asked.save()
        if _names_its_videos(asked) and len(links) <= QUEUED_AT_ONCE:
            _queue_at_once(asked, youtube_ids, state.now)
        return Receipt(asked, is_repeat=False)


def take_over_searches(asked: DownloadTask) -> None:
    """A refresh or a watch adds to what its owner's last such download found, and drops nothing."""
    if not (asked.queries and asked.refresh) or asked.stored_searches or asked.lists_only:
        return
    same_links = DownloadTask.objects.filter(
        user=asked.user_id, fingerprint=asked.fingerprint, purpose=Purpose.FETCH
    )
    for earlier in same_links.order_by("-pk").iterator(chunk_size=10):
        if earlier.stored_searches and earlier.video_scope == asked.video_scope:
            asked.stored_searches = earlier.stored_searches
            return


def refresh(
    task: DownloadTask,
    *,
    quick: bool = False,
    sender: Sender = Sender.PAGE,
    browser_language: str | None = None,
) -> Receipt:
    """Ask for the same comments again, as a new download of the same owner."""
    require_repeatable(task)
    if task.lists_only:
        raise Refused(Refusal.ONLY_A_LIST)
    if task.is_unfinished:
        raise Refused(Refusal.STILL_FETCHING)
    return submit(
        task.user,
        task.sources,
        conditions_today(task, browser_language).without_changes(),
        refresh=True,
        quick=quick,
        sender=sender,
        **task.to_repeat,
    )


def require_repeatable(task: DownloadTask) -> None:
    """Refuse a download that can be neither refreshed nor retried."""
    if task.is_for_watch:
        raise Refused(Refusal.PART_OF_A_WATCH)
    if task.has_erased_filter:
        raise Refused(Refusal.FILTER_ERASED)
    if not task.valid_conditions:
        raise Refused(Refusal.INVALID_CONDITIONS)
    require_allowed(task.conditions.format)


def conditions_today(task: DownloadTask, browser_language: str | None) -> Conditions:
    """The owner may since have chosen another zone or language. If not, their browser's counts."""
    chosen = Preferences.of(task.user_id)
    return task.conditions.localized(chosen.time_zone, chosen.language or browser_language)


def add_videos(
    batch: DownloadTask, youtube_ids: Sequence[str], now: datetime
) -> list[DownloadTask]:
    """Give the batch a task for each video that it lacks. The caller holds the queue's lock."""
    present = batch.tasks.filter(video__youtube_id__in=youtube_ids)
    known = set(present.values_list("video__youtube_id", flat=True))
    videos = videos_named([each for each in youtube_ids if each not in known])
    chosen = snapshots.choose_for(batch, videos, batch.conditions.scope, now)
    positions = next_positions(batch)
    tasks = [
        task_under(batch, video, now, snapshot=snapshot, position=next(positions))
        for video, snapshot in zip(videos, chosen, strict=True)
    ]
    create_all(tasks)
    return tasks


def next_positions(batch: DownloadTask) -> Iterator[int]:
    return count(batch.tasks.aggregate(last=Max("position", default=0))["last"] + 1)


def task_under(batch: DownloadTask, video: Video, now: datetime, **own: Any) -> DownloadTask:
    """Return an unsaved task that asks of one video what the batch asks."""
    names = ("user_id", "task_conditions", "purpose", "refresh", "quick")
    fields = {name: getattr(batch, name) for name in names} | own
    return DownloadTask(batch=batch, video=video, task_create_time=now, queued_at=now, **fields)


def has_room(user_id: int, more: int) -> bool:
    """A batch counts by its videos, and a watch not at all."""
    unfinished = DownloadTask.objects.filter(
        user_id=user_id, status__in=UNFINISHED, purpose__lt=Purpose.WATCH
    )
    room = limits.UNFINISHED_TASKS_PER_PERSON - more
    # An index alone gives the first count.
    return unfinished.count() <= room or unfinished.exclude(video=None).count() <= room


def require_room(user_id: int, more: int) -> None:
    if not has_room(user_id, more):
        raise Refused(Refusal.TOO_MANY_TASKS, limit=f"{limits.UNFINISHED_TASKS_PER_PERSON:,}")


def videos_named(youtube_ids: Sequence[str]) -> list[Video]:
    """A like adds a video without the queue's lock, so one may appear at any moment."""
    found = Video.objects.in_bulk(youtube_ids, field_name="youtube_id")
    if new := [each for each in youtube_ids if each not in found]:
        Video.objects.bulk_create([Video(youtube_id=each) for each in new], ignore_conflicts=True)
        found |= Video.objects.in_bulk(new, field_name="youtube_id")
    return [found[each] for each in youtube_ids]


def note_submission(user_id: int, now: datetime) -> None:
    if not Turn.objects.filter(user_id=user_id).update(submitted_at=now):
        Turn.objects.create(user_id=user_id, submitted_at=now)
    wake()


def _has_one_video_link(asked: DownloadTask) -> bool:
    """A YouTube link that cannot be used counts too, as its loss must stay on record."""
    return [kind for kind, _ in asked.links] == [Kind.VIDEO] and not asked.lost_links


def _is_one_video(asked: DownloadTask) -> bool:
    return _has_one_video_link(asked) and not (asked.is_for_watch or asked.lists_only)


def _names_its_videos(asked: DownloadTask) -> bool:
    """Tell whether a batch is to fetch a video for each of its links, and no other."""
    is_narrowed = asked.chosen or asked.unticked or asked.video_scope.has_period
    is_all_videos = all(kind == Kind.VIDEO for kind, _ in asked.links)
    return asked.is_batch and is_all_videos and not (is_narrowed or asked.lists_only)


def _label_so_far(asked: DownloadTask) -> str:
    """The name that a person gave to some links stays when they ask for these again."""
    if asked.user.username == BUILT_IN_ACCOUNT:  # Its names may be ids that stand in for titles.
        return ""
    same = DownloadTask.objects.filter(
        user=asked.user_id, fingerprint=asked.fingerprint, purpose=Purpose.FETCH
    )
    return same.values_list("label", flat=True).last() or ""


def _update(earlier: DownloadTask, conditions: Conditions, now: datetime) -> None:
    if earlier.conditions == conditions:
        return
    changes: dict[str, Any] = {"task_conditions": conditions.to_json()}
    if earlier.video and not snapshots.suits(earlier, conditions.scope):
        [changes["snapshot"]] = snapshots.choose_for(
            earlier, [earlier.video], conditions.scope, now
        )
    transitions.amend(earlier, **changes)


def _queue_at_once(batch: DownloadTask, youtube_ids: list[str], now: datetime) -> None:
    tasks = add_videos(batch, youtube_ids, now)
    # What is left for a worker is to look the videos up, 50 for one unit.
    batch.cursor = {"link": len(youtube_ids)}
    batch.expanded = all(task.snapshot and task.snapshot.video_checked for task in tasks)
    batch.save(update_fields=["cursor", "expanded"])
    if batch.expanded:
        batch.keep_first_videos_title()
