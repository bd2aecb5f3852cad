"""Puts a person's request into the queue. Nothing here calls the API."""

import hashlib
from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple, TypeVar

from django.contrib.auth.models import User
from django.db.models import QuerySet

from downloads import limits
from downloads.links import Kind, LeftOut, Link
from downloads.models import (
    UNFINISHED,
    Batch,
    BatchEntry,
    DownloadTask,
    Submission,
    Turn,
    Video,
    Work,
)
from downloads.models.conditions import Conditions
from downloads.queue import snapshots, transitions
from downloads.queue.control import locked, wake
from downloads.refusals import Refusal, Refused
from project.database.bulk import create_all
from project.models import Preferences

# More videos than this are queued by a worker, so that submitting always answers at once.
QUEUED_AT_ONCE = 50
MOST_LEFT_OUT = 1000

W = TypeVar("W", bound=Work)


class Receipt(NamedTuple):
    work: DownloadTask | Batch
    is_update: bool  # It was in the queue already.


def submit(
    user: User,
    links: Sequence[Link],
    conditions: Conditions,
    *,
    newest_videos: int | None = None,
    refresh: bool = False,
    quick: bool = False,
    left_out: Sequence[LeftOut] = (),
    label: str = "",
    may_update: bool = True,
) -> Receipt:
    """One video becomes a task, and anything else a batch.

    A person who submits the form again has changed their mind. A script wants both, so it may not
    update, and nothing updates what it waits for.
    """
    youtube_ids = [link.value for link in links if link.kind == Kind.VIDEO]
    with locked() as state:
        note_submission(user.pk, state.now)
        if is_for_one_video(links, left_out):
            asked = DownloadTask(
                user=user, refresh=refresh, quick=quick, **asked_now(conditions, state.now)
            )
            update = _refresh_video if refresh else _submit_video
            return (update if may_update else _queue_video)(asked, *videos_named(youtube_ids))
        same = {
            "user": user,
            "refresh": refresh,
            "quick": quick,
            "fingerprint": fingerprint(links, conditions, newest_videos),
        }
        unfinished = Batch.objects.filter(
            **same, stored_only=False, for_watch=False, status__in=UNFINISHED
        )
        updatable = _open_to_updates(unfinished, "batch").order_by("-pk")
        lost = lost_links(left_out)
        alike = (e for e in updatable if _may_become(e, conditions) and e.lost_links == lost)
        if may_update and (batch := next(alike, None)):
            transitions.amend(batch, task_conditions=conditions.to_json())
            return Receipt(batch, is_update=True)
        require_room(user.pk, len(youtube_ids))
        batch = Batch.objects.create(
            **same,
            **asked_now(conditions, state.now),
            links=[list(link) for link in links],
            label=label,
            left_out=_to_record(left_out),
            newest_videos=newest_videos,
        )
        if len(links) == len(youtube_ids) <= QUEUED_AT_ONCE:
            _queue_at_once(batch, youtube_ids, state.now)
        return Receipt(batch, is_update=False)


def is_for_one_video(links: Sequence[Link], left_out: Sequence[LeftOut]) -> bool:
    """A YouTube link that cannot be used counts too, as its loss must stay on record."""
    return [link.kind for link in links] == [Kind.VIDEO] and not lost_links(left_out)


def lost_links(left_out: Sequence[LeftOut]) -> set[str]:
    """As a batch that was submitted with these has them."""
    return Batch(left_out=_to_record(left_out)).lost_links


def _to_record(left_out: Sequence[LeftOut]) -> list[list[str]]:
    youtubes_first = sorted(left_out, key=lambda each: not each.is_youtube_link)
    return [list(each) for each in youtubes_first[:MOST_LEFT_OUT]]


def refresh(
    work: Work, *, quick: bool = False, may_update: bool = True, browser_language: str | None = None
) -> Receipt:
    """Ask for the same again, as a new request of its owner's."""
    if work.for_watch:
        raise Refused(Refusal.PART_OF_A_WATCH)
    if work.is_unfinished:
        raise Refused(Refusal.STILL_FETCHING)
    if work.has_erased_filter:
        raise Refused(Refusal.FILTER_ERASED)
    if not work.valid_conditions:
        raise Refused(Refusal.INVALID_CONDITIONS)
    return submit(
        work.user,
        work.sources,
        conditions_today(work, browser_language).without_changes(),
        left_out=work.links_left_out,
        refresh=True,
        quick=quick,
        may_update=may_update,
        **options_of(work),
    )


def conditions_today(work: Work, browser_language: str | None) -> Conditions:
    """Its owner may since have chosen another zone or language. If not, their browser's counts."""
    chosen = Preferences.of(work.user_id)
    return work.conditions.localized(chosen.time_zone, chosen.language or browser_language)


def options_of(work: Work) -> dict[str, Any]:
    """What it was asked with, beside its links and its conditions."""
    is_batch = isinstance(work, Batch)
    return {name: getattr(work, name) for name in ("newest_videos", "label") if is_batch}


def add_videos(batch: Batch, youtube_ids: Sequence[str], now: datetime) -> list[DownloadTask]:
    """Give the batch a task for each video that it lacks. The caller holds the queue's lock."""
    present = batch.tasks.filter(video__youtube_id__in=youtube_ids)
    known = set(present.values_list("video__youtube_id", flat=True))
    tasks = tasks_for(batch, videos_named([each for each in youtube_ids if each not in known]), now)
    BatchEntry.objects.bulk_create(BatchEntry(batch=batch, task=task) for task in tasks)
    return tasks


def tasks_for(request: Work, videos: Sequence[Video], now: datetime) -> list[DownloadTask]:
    """Saved tasks that ask of each video what the request asks."""
    chosen = snapshots.choose_for(request, videos, request.conditions.scope, now)
    asked = {name: getattr(request, name) for name in ("user_id", "refresh", "quick")}
    asked |= asked_now(request.conditions, now)
    tasks = [
        DownloadTask(video=v, snapshot=s, **asked) for v, s in zip(videos, chosen, strict=True)
    ]
    create_all(tasks)
    return tasks


def fingerprint(links: Sequence[Link], conditions: Conditions, newest_videos: int | None) -> str:
    scope = Conditions.from_json(conditions.to_json()).scope  # With its time in UTC.
    request = sorted(f"{kind} {value}" for kind, value in links), scope, newest_videos
    return hashlib.sha256(repr(request).encode()).hexdigest()


def unfinished_singles(user_id: int, video: Video) -> QuerySet[DownloadTask]:
    """The person's tasks that are fetching the video and belong to no batch, newest first."""
    tasks = video.tasks.filter(user_id=user_id, status__in=UNFINISHED, stored_only=False)
    return tasks.filter(entries=None).select_related("snapshot").order_by("-pk")


def shows_same(work: Work, conditions: Conditions) -> bool:
    """With other filters or names it is another request, which must not be changed."""
    own = work.readable_conditions or Conditions()
    has_same_names = own.pseudonyms_of == conditions.pseudonyms_of
    return has_same_names and own.all_filters == conditions.all_filters


def has_room(user_id: int, more: int) -> bool:
    unfinished = DownloadTask.objects.filter(
        user_id=user_id, status__in=UNFINISHED, for_watch=False
    )
    return unfinished.count() + more <= limits.UNFINISHED_TASKS_PER_PERSON


def require_room(user_id: int, more: int) -> None:
    if not has_room(user_id, more):
        raise Refused(Refusal.TOO_MANY_TASKS, limit=f"{limits.UNFINISHED_TASKS_PER_PERSON:,}")


def _refresh_video(asked: DownloadTask, video: Video) -> Receipt:
    """Pressed twice, it is one request."""
    for task in unfinished_singles(asked.user_id, video).filter(refresh=True, quick=asked.quick):
        if _may_become(task, asked.conditions):
            return Receipt(task, is_update=True)
    return _queue_video(asked, video)


def _queue_video(asked: DownloadTask, video: Video) -> Receipt:
    require_room(asked.user_id, 1)
    return Receipt(tasks_for(asked, [video], asked.queued_at)[0], is_update=False)


def _submit_video(asked: DownloadTask, video: Video) -> Receipt:
    conditions, scope = asked.conditions, asked.conditions.scope
    if not (task := _task_to_update(asked, video)):
        return _queue_video(asked, video)
    changes: dict[str, Any] = {"task_conditions": conditions.to_json()}
    if not snapshots.suits(task, scope):
        [changes["snapshot"]] = snapshots.choose_for(asked, [video], scope, asked.queued_at)
    transitions.amend(task, **changes)
    return Receipt(task, is_update=True)


def _task_to_update(asked: DownloadTask, video: Video) -> DownloadTask | None:
    """One that loses nothing by it."""
    scope = asked.conditions.scope
    tasks = _open_to_updates(unfinished_singles(asked.user_id, video), "task").filter(refresh=False)
    harmless = [
        task
        for task in tasks
        if _may_become(task, asked.conditions)
        and (not task.comments_up_to or task.conditions.scope == scope)
    ]
    return max(harmless, key=lambda task: task.conditions.scope == scope, default=None)


def _open_to_updates(works: QuerySet[W], kind: str) -> QuerySet[W]:
    """Neither a script's request nor a retry, whose earlier file has its options, may change."""
    through_the_api = Submission.objects.exclude(**{kind: None}).values(kind)
    return works.filter(awaited=False, file="").exclude(pk__in=through_the_api)


def _may_become(work: Work, conditions: Conditions) -> bool:
    """Whether these conditions ask for all that it does. A refresh is only ever repeated."""
    if work.refresh or not work.valid_conditions:
        return work.valid_conditions == conditions
    return conditions.scope.covers(work.conditions.scope) and shows_same(work, conditions)


def _queue_at_once(batch: Batch, youtube_ids: list[str], now: datetime) -> None:
    tasks = add_videos(batch, youtube_ids, now)
    # What is left for a worker is to look the videos up, 50 for one unit.
    batch.cursor = {"link": len(youtube_ids)}
    batch.expanded = all(task.snapshot and task.snapshot.video_checked for task in tasks)
    batch.save(update_fields=["cursor", "expanded"])
    if batch.expanded:
        batch.keep_first_videos_title()


def asked_now(conditions: Conditions, now: datetime) -> dict[str, Any]:
    return {"task_conditions": conditions.to_json(), "task_create_time": now, "queued_at": now}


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
