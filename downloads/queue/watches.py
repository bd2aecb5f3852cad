"""Adding, pausing and starting watches. `checks` has what a check does with each video."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple

from django.contrib.auth.models import User
from django.db.models import QuerySet

from downloads import clock, limits
from downloads.links import LeftOut, Link
from downloads.models import DownloadTask, Purpose, Status, Watch
from downloads.models.conditions import Conditions, Order
from downloads.models.source import BULKY_FIELDS
from downloads.models.watch import Every, PausedBy, Weekday
from downloads.queue import actions, bases, checks, repeats, submitting, transitions, turns
from downloads.queue.control import locked, wake
from downloads.refusals import Refusal, Refused
from downloads.youtube.scope import Scope
from project.jobs.exclusive import exclusive

UNREAD_FIELDS = [f"task__{name}" for name in ("links", *BULKY_FIELDS)]


class Added(NamedTuple):
    watch: Watch
    is_new: bool


def add_watch(
    user: User,
    links: Sequence[Link],
    every: str = Every.DAY,
    *,
    weekday: str = "",
    like: Conditions | None = None,
    left_out: Sequence[LeftOut] = (),
    **options: Any,
) -> Added:
    """A watch has the scope and the pseudonyms of `like`. `options` are those of a download.

    Adding a watch that exists only changes its period, and which links it says were left out.
    """
    lost = [each for each in left_out if each.is_youtube_link]
    asked = _draft(user, links, like, left_out=lost, **options)
    with locked() as state:
        # A pause by staff covers each link, or other options would make a new watch of it.
        held = Watch.objects.of(user.pk).filter(paused_by=PausedBy.STAFF)
        if any(set(links).intersection(each.task.sources) for each in held):
            raise Refused(Refusal.PAUSED_BY_STAFF)
        if watch := _existing(asked):
            _update(watch, every=every, weekday=weekday or watch.weekday)
            watch.task.left_out = asked.left_out
            watch.task.save(update_fields=["left_out"])
            return Added(watch, is_new=False)
        if Watch.objects.of(user.pk).count() >= limits.WATCHES_PER_PERSON:
            raise Refused(Refusal.TOO_MANY_WATCHES, limit=limits.WATCHES_PER_PERSON)
        asked.task_create_time = asked.queued_at = state.now
        submitting.take_over_searches(asked)
        asked.save()
        times = ("created_at", "checked_at", "seen_until", "shown_since", "digested_until")
        watch = Watch(task=asked, every=every, **dict.fromkeys(times, state.now))
        watch.weekday = weekday or Weekday.values[watch.checked_locally.weekday()]
        watch.save()
        wake()
        return Added(watch, is_new=True)


def watch_like(task: DownloadTask) -> Watch | None:
    """Return the owner's watch on the same links and scope as the task."""
    return _existing(_draft(task.user, task.sources, task.readable_conditions, **task.to_repeat))


def _draft(
    user: User, links: Sequence[Link], like: Conditions | None, **options: Any
) -> DownloadTask:
    conditions = _watched(like or Conditions())
    return submitting.draft(user, links, conditions, purpose=Purpose.WATCH, refresh=True, **options)


def _existing(asked: DownloadTask) -> Watch | None:
    same = repeats.same_comments(asked)
    return next((e.watch for e in same if e.conditions.scope == asked.conditions.scope), None)


def pause_watch(watch: Watch, by: PausedBy) -> bool:
    """A check under way stops, and the next goes on from there. Return whether it changed."""
    with locked() as state:
        _reload(watch)
        if watch.paused_by in (by, PausedBy.STAFF):
            return False
        _update(watch, paused_by=by)
        if watch.task.is_unfinished:
            transitions.cancel(watch.task, state.now)
        actions.cancel_tasks_of(watch.task, state.now)
        return True


def resume_watch(watch: Watch, by: PausedBy) -> bool:
    """Return whether it was paused."""
    with locked() as state:
        _reload(watch)
        if not watch.paused_by:
            return False
        if watch.paused_by == PausedBy.STAFF and by != PausedBy.STAFF:
            raise Refused(Refusal.PAUSED_BY_STAFF)
        _update(watch, paused_by="")
        if watch.task.is_retryable or watch.next_check_at <= state.now:
            _begin_check(watch, state.now)
        return True


def check_now(watch: Watch) -> None:
    with locked() as state:
        _reload(watch)
        if watch.paused_by:
            raise Refused(Refusal.WATCH_PAUSED)
        if turns.deactivated_people().filter(pk=watch.task.user_id).exists():
            raise Refused(Refusal.OWNER_DEACTIVATED)
        _begin_check(watch, state.now)


def active_watches() -> QuerySet[Watch]:
    running = Watch.objects.filter(paused_by="").exclude(task__user__in=turns.deactivated_people())
    found: QuerySet[Watch] = running.select_related("task").order_by("pk")
    return found


@exclusive
def check_watches(*, dry_run: bool = False) -> dict[str, int]:
    """This scheduled job only queues the checks that are due."""
    now = clock.now()
    due = [each.pk for each in active_watches().defer(*UNREAD_FIELDS) if _is_due(each, now)]
    return {"checks": len(due) if dry_run else sum(map(_begin_if_due, due))}


def _begin_if_due(pk: int) -> int:
    """Ask again under the lock, since the owner may have paused or checked the watch meanwhile."""
    with locked() as state:
        watch = active_watches().filter(pk=pk).first()
        if not (watch and _is_due(watch, state.now)):
            return 0
        if not _is_check_due(watch, state.now):
            _begin_renewal(watch, state.now)
            return int(watch.task.is_unfinished)
        together = [watch, *_checked_along_with(watch)]
        for each in together:
            _begin_check(each, state.now)
        return len(together)


def _checked_along_with(watch: Watch) -> list[Watch]:
    """Daily watches of the same comments keep to one time, so that one reading serves them."""
    alike = active_watches().filter(every=Every.DAY, task__fingerprint=watch.task.fingerprint)
    others = alike.exclude(pk=watch.pk) if watch.every == Every.DAY else alike.none()
    return [each for each in others if _scope(each) == _scope(watch) and _may_begin(each.task)]


def _scope(watch: Watch) -> Scope:
    return (watch.task.readable_conditions or Conditions()).scope


def _is_due(watch: Watch, now: datetime) -> bool:
    renews = bool(watch.renew_at and watch.renew_at <= now)
    return _may_begin(watch.task) and (renews or _is_check_due(watch, now))


def _is_check_due(watch: Watch, now: datetime) -> bool:
    """After a check that failed or was cancelled, a weekly watch does not wait for a week."""
    check = watch.task
    ended = check.finished_at if check.is_retryable else None
    return watch.next_check_at <= now or bool(ended and ended + bases.renewal_step() <= now)


def _may_begin(check: DownloadTask) -> bool:
    """A new check takes over from one that only waits for its videos, and keeps those."""
    return not check.is_unfinished or (check.status == Status.WAITING and check.expanded)


def _begin_check(watch: Watch, now: datetime) -> None:
    if _may_begin(watch.task):
        _update(watch, checked_at=now, units_before_check=watch.units)
        _run(watch, now, **watch.task.unread())


def _begin_renewal(watch: Watch, now: datetime) -> None:
    """A renewal runs between two checks, and reads no list and only the videos that are due."""
    if watch.task.expanded and (due := checks.due_videos(watch, now)):
        _run(watch, now, expanded=False, cursor={"link": len(watch.task.links), "to_queue": due})
    else:
        checks.plan_renewal(watch, now)


def _run(watch: Watch, now: datetime, **lists: Any) -> None:
    _update(watch, renew_at=now + bases.renewal_step())  # In case it takes longer than that.
    checks.queue_begun_last(watch, now)
    transitions.requeue(watch.task, now, last_error="", **lists)
    wake()


def _watched(conditions: Conditions) -> Conditions:
    """YouTube cuts its ranking short, so a watch reads by time."""
    return Conditions(
        Order.TIME.value,
        time_zone=conditions.time_zone,
        newest=conditions.newest,
        since=conditions.since,
        replies=conditions.replies,
        pseudonyms_of=conditions.pseudonyms_of,
        named_time_zone=conditions.named_time_zone,
        named_language=conditions.named_language,
    )


def _reload(watch: Watch) -> None:
    watch.refresh_from_db(from_queryset=Watch.objects.select_related("task"))


def _update(watch: Watch, **changes: Any) -> None:
    for name, value in changes.items():
        setattr(watch, name, value)
    watch.save(update_fields=changes)
