"""Adding, pausing and starting watches. `following` has what a check does with each video."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple

from django.contrib.auth.models import User
from django.db.models import QuerySet

from downloads import clock, limits
from downloads.links import LeftOut, Link
from downloads.models import Batch, Status, Watch, Work
from downloads.models.conditions import Conditions, Order
from downloads.models.watch import Every, PausedBy
from downloads.queue import actions, following, submitting, transitions, turns
from downloads.queue.control import locked, wake
from downloads.refusals import Refusal, Refused
from project.jobs.exclusive import exclusive


class Added(NamedTuple):
    watch: Watch
    is_new: bool


def add_watch(
    user: User,
    links: Sequence[Link],
    every: str = Every.DAY,
    *,
    like: Conditions | None = None,
    newest_videos: int | None = None,
    label: str = "",
    left_out: Sequence[LeftOut] = (),
) -> Added:
    """A watch has the scope and the pseudonyms of `like`.

    Adding a watch that exists only changes its period, and which links it says were left out.
    """
    lost = [list(each) for each in left_out if each.is_youtube_link][: submitting.MOST_LEFT_OUT]
    conditions = _watched(like or Conditions())
    fingerprint = submitting.fingerprint(links, conditions, newest_videos)
    with locked() as state:
        own = Watch.objects.of(user.pk)
        if watch := _alike(user.pk, fingerprint, conditions):
            _update(watch, every=every)
            watch.batch.left_out = lost
            watch.batch.save(update_fields=["left_out"])
            return Added(watch, is_new=False)
        if own.count() >= limits.WATCHES_PER_PERSON:
            raise Refused(Refusal.TOO_MANY_WATCHES, limit=limits.WATCHES_PER_PERSON)
        batch = Batch.objects.create(
            user=user,
            links=[list(link) for link in links],
            label=label,
            left_out=lost,
            newest_videos=newest_videos,
            fingerprint=fingerprint,
            for_watch=True,
            refresh=True,
            **submitting.asked_now(conditions, state.now),
        )
        times = ("created_at", "checked_at", "seen_until", "shown_since", "digested_until")
        watch = Watch.objects.create(batch=batch, every=every, **dict.fromkeys(times, state.now))
        wake()
        return Added(watch, is_new=True)


def watch_like(work: Work) -> Watch | None:
    """Its owner's watch on the same links and scope."""
    conditions = _watched(work.readable_conditions or Conditions())
    newest_videos = submitting.options_of(work).get("newest_videos")
    fingerprint = submitting.fingerprint(work.sources, conditions, newest_videos)
    return _alike(work.user_id, fingerprint, conditions)


def _alike(user_id: int, fingerprint: str, conditions: Conditions) -> Watch | None:
    own = Watch.objects.of(user_id).filter(batch__fingerprint=fingerprint)
    return next((each for each in own if submitting.shows_same(each.batch, conditions)), None)


def watch_of(work: Work) -> int | None:
    """The key of the watch that it runs for."""
    if not work.for_watch:
        return None
    path = "batch" if isinstance(work, Batch) else "batch__entries__task"
    return Watch.objects.filter(**{path: work.pk}).values_list("pk", flat=True).first()


def pause_watch(watch: Watch, by: PausedBy) -> None:
    """A check that is under way stops, and the next one goes on from there."""
    with locked() as state:
        _reload(watch)
        if watch.paused_by != PausedBy.STAFF:
            _update(watch, paused_by=by)
        if watch.batch.is_unfinished:
            transitions.cancel(watch.batch, state.now)
        actions.cancel_tasks_of(watch.batch, state.now)


def resume_watch(watch: Watch, by: PausedBy) -> None:
    with locked() as state:
        _reload(watch)
        if watch.paused_by == PausedBy.STAFF and by != PausedBy.STAFF:
            raise Refused(Refusal.PAUSED_BY_STAFF)
        _update(watch, paused_by="")
        if watch.batch.is_retryable or watch.next_check_at <= state.now:
            _begin_check(watch, state.now)


def check_now(watch: Watch) -> None:
    with locked() as state:
        _reload(watch)
        if watch.paused_by:
            raise Refused(Refusal.WATCH_PAUSED)
        if turns.deactivated_people().filter(pk=watch.batch.user_id).exists():
            raise Refused(Refusal.OWNER_DEACTIVATED)
        _begin_check(watch, state.now)


def active_watches() -> QuerySet[Watch]:
    running = Watch.objects.filter(paused_by="").exclude(batch__user__in=turns.deactivated_people())
    found: QuerySet[Watch] = running.select_related("batch").order_by("pk")
    return found


@exclusive
def check_watches(*, dry_run: bool = False) -> dict[str, int]:
    """The scheduled job. It only queues the checks."""
    now = clock.now()
    due = [each.pk for each in active_watches().defer("batch__links") if _is_due(each, now)]
    return {"checks": len(due) if dry_run else sum(map(_begin_if_due, due))}


def _begin_if_due(pk: int) -> bool:
    """Asked again under the lock: its owner may have paused or checked it meanwhile."""
    with locked() as state:
        watch = active_watches().filter(pk=pk).first()
        if not (watch and _is_due(watch, state.now)):
            return False
        if _is_check_due(watch, state.now):
            _begin_check(watch, state.now)
        else:
            _begin_renewal(watch, state.now)
        return watch.batch.is_unfinished


def _is_due(watch: Watch, now: datetime) -> bool:
    renews = bool(watch.renew_at and watch.renew_at <= now)
    return _may_begin(watch.batch) and (renews or _is_check_due(watch, now))


def _is_check_due(watch: Watch, now: datetime) -> bool:
    """After one that failed or was cancelled, a weekly watch does not wait for a week."""
    batch = watch.batch
    ended = batch.finished_at if batch.is_retryable else None
    return watch.next_check_at <= now or bool(ended and ended + following.renewal_step() <= now)


def _may_begin(batch: Batch) -> bool:
    """A check that only waits for its videos is taken over, together with those."""
    return not batch.is_unfinished or (batch.status == Status.WAITING and batch.expanded)


def _begin_check(watch: Watch, now: datetime) -> None:
    if _may_begin(watch.batch):
        _update(watch, checked_at=now, last_units=0)
        _run(watch, now, cursor={}, unread_lists=[], videos_not_listed=0)


def _begin_renewal(watch: Watch, now: datetime) -> None:
    """Between two checks, it reads no list and only the videos that are due."""
    batch = watch.batch
    if batch.expanded and (due := following.due_videos(batch, now)):
        _run(watch, now, cursor={"link": len(batch.links), "to_queue": due})
    else:
        following.plan_renewal(batch, now)


def _run(watch: Watch, now: datetime, **lists: Any) -> None:
    _update(watch, renew_at=now + following.renewal_step())  # In case it takes longer than that.
    following.send_back_begun(watch.batch, now)
    transitions.requeue(watch.batch, now, expanded=False, last_error="", **lists)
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
    watch.refresh_from_db(from_queryset=Watch.objects.select_related("batch"))


def _update(watch: Watch, **changes: Any) -> None:
    for name, value in changes.items():
        setattr(watch, name, value)
    watch.save(update_fields=changes)
