"""Who is next. The claim and the place that people are shown both come from here."""

from datetime import UTC, datetime, timedelta
from functools import cache, partial
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import Count, Q, QuerySet

from downloads.models import UNFINISHED, DownloadTask, Purpose, Status, Turn
from downloads.models.conditions import InvalidConditions
from downloads.models.task import BUILT_IN_ACCOUNT, TaskQuerySet
from downloads.queue import bases, deadlines, pauses, quota, snapshots, starting_over, transitions
from downloads.queue.control import State, locked
from downloads.reasons import Reason

LONG_AGO = datetime(2000, 1, 1, tzinfo=UTC)
# A video of more comments keeps a slice busy by itself.
SMALL_VIDEO = 2000
CLOCK_SLACK = timedelta(minutes=1)


def claim(only: DownloadTask | None = None) -> DownloadTask | None:
    """Take the next task, if there is a free slot.

    `only` limits the caller to its own download. It then waits for its turn while workers are
    alive, and goes ahead when nobody is there to serve the others.
    """
    with locked() as state:
        sweep(state)
        if pauses.stops_everything(state) or running() >= settings.QUEUE_CONCURRENCY:
            return None
        tasks, has_no_worker = DownloadTask.objects, not state.control.poller_is_alive
        task = _next_valid(state, tasks.of(only) if only and has_no_worker else tasks.all())
        if not task or (only and only.pk not in (task.pk, task.batch_id)):
            return None
        # Watches take one slot between them, so only one slice at a time draws on their share.
        if task.is_for_watch and _leased().filter(purpose=Purpose.WATCH).exists():
            return None
        transitions.start(task, state.now)
        Turn.objects.update_or_create(user_id=task.user_id, defaults={"served_at": state.now})
        return task


def claim_beside(
    first: DownloadTask, state: State, count: int, *, may_fetch: bool
) -> list[DownloadTask]:
    """Take small videos of the same batch into the slot of `first`. The caller holds the lock."""
    if pauses.stops_everything(state):
        return []
    user_id = first.user_id
    members = DownloadTask.objects.filter(batch=first.batch_id, user=user_id, failures=0)
    members = members.exclude(snapshot__youtube_count__gt=SMALL_VIDEO)
    members = members.exclude(snapshot__row_count__gt=SMALL_VIDEO)
    if first.is_for_watch:
        members = members.filter(bases.not_behind_another(DownloadTask.objects.all()))
    ready = _ready(members, state, may_fetch and _can_fetch(state, user_id, first.is_for_watch))
    found: QuerySet[Any] = ready.select_related("video", "snapshot")
    found = found.annotate(has_rival=snapshots.has_rival())
    tasks = [each for each in found[:count] if _prepare(each, state, has_rival=each.has_rival)]
    transitions.start_in_slot(tasks, first.slot, state.now)
    return tasks


def may_share_slot(task: DownloadTask) -> bool:
    """After an attempt that got nowhere a task runs alone, since it may be what kills workers."""
    counts = (task.snapshot.youtube_count or 0, task.snapshot.row_count) if task.snapshot else (0,)
    return not task.failures and max(counts) <= SMALL_VIDEO


def next_up(state: State) -> DownloadTask | None:
    """Return the task that the next claim would take."""
    return _next_of(state, DownloadTask.objects.all())


def sweep(state: State) -> None:
    """Requeue tasks whose lease has lapsed, and end those out of time or without an owner."""
    deadlines.close_overdue(state.now)
    ownerless = DownloadTask.objects.filter(status__in=UNFINISHED, user__in=deactivated_people())
    if ownerless.exists():
        transitions.cancel(ownerless, state.now, Reason.DEACTIVATED)
    # A lease that is longer than any that is given out was dated by a clock that was fast.
    too_late = transitions.lease_end(state.now) + CLOCK_SLACK
    has_lapsed = Q(lease_until__lte=state.now) | Q(lease_until__gt=too_late)
    for task in DownloadTask.objects.filter(has_lapsed):
        task.lease_until = None
        task.save(update_fields=["lease_until"])
        if task.status == Status.DOING:
            transitions.set_back(task, state.now, "Its worker went silent.", backoff=False)


def deactivated_people() -> QuerySet[User]:
    return User.objects.filter(is_active=False).exclude(username=BUILT_IN_ACCOUNT)


def end_waits(download: DownloadTask, reason: Reason) -> None:
    with locked():
        transitions.end_waits(DownloadTask.objects.of(download), reason)


def running() -> int:
    """Count the slots that are taken."""
    return len(set(_leased().values_list("slot")))


def is_leased(download: DownloadTask) -> bool:
    return _leased().of(download).exists()


def is_anyone_waiting(state: State) -> bool:
    """Return whether a worker would take a person's download, if a watch gave up its slot."""
    is_full = running() >= settings.QUEUE_CONCURRENCY
    return is_full and state.control.poller_is_alive and bool(_first(state, _asked_by_people()))


def ahead_of(task: DownloadTask, state: State) -> int:
    """Count the tasks that are running or get a slice before this one does."""
    if task.status != Status.WAITING:
        return 0
    # A pause that holds this task up as well changes nobody's place.
    same_pause = task.needs_api and not _can_fetch(state, task.user_id)
    rounds = _own_ahead(task, state, same_pause or _can_fetch(state, task.user_id))
    counts_of_others = cache(partial(_ready_counts, state, task.user_id))
    ahead, is_earlier = rounds, True
    for user_id in _people_in_turn(_asked_by_people()):
        if user_id == task.user_id:
            is_earlier = False
        else:
            counts = counts_of_others(same_pause or _can_fetch(state, user_id))
            ahead += min(counts.get(user_id, 0), rounds + is_earlier)
    return running() + ahead


def _leased() -> TaskQuerySet:
    # For "is not null", SQLite would read the whole table.
    return DownloadTask.objects.filter(lease_until__gt=LONG_AGO)


def _next_valid(state: State, tasks: TaskQuerySet) -> DownloadTask | None:
    while task := _next_of(state, tasks):
        if not starting_over.restart_if_idle(task, state.now) and _prepare(task, state):
            break
    return task


def _prepare(task: DownloadTask, state: State, *, has_rival: bool = True) -> bool:
    """Return whether the task can run. If not, it has been ended or given another snapshot."""
    try:
        scope = task.conditions.scope
    except InvalidConditions as error:
        transitions.fail(task, state.now, Reason.INVALID_CONDITIONS, str(error))
        return False
    if not task.video:
        return True
    # With another snapshot it waits for its turn again: someone may be fetching that one.
    if snapshots.suits(task, scope):
        if not (further := has_rival and snapshots.further_than_its_own(task, scope)):
            return True
        transitions.amend(task, snapshot=further)
    elif task.stored_only:
        transitions.expire(task, state.now)
    else:
        [snapshot] = snapshots.choose_for(task, [task.video], scope, state.now)
        transitions.amend(task, snapshot=snapshot)
    return False


def _next_of(state: State, tasks: TaskQuerySet) -> DownloadTask | None:
    asked, watched = tasks.filter(purpose__lt=Purpose.WATCH), tasks.filter(purpose=Purpose.WATCH)
    watched = watched.filter(bases.not_behind_another(watched))
    return _first(state, asked) or _first(state, watched, for_watch=True)


def _first(state: State, tasks: TaskQuerySet, *, for_watch: bool = False) -> DownloadTask | None:
    for user_id in _people_in_turn(tasks):
        may_fetch = _can_fetch(state, user_id, for_watch)
        if task := _ready(tasks, state, may_fetch).filter(user_id=user_id).first():
            return task
    return None


def _can_fetch(state: State, user_id: int, for_watch: bool = False) -> bool:
    if pauses.fetch_pause(state):
        return False
    return quota.allowance(user_id, state.now, for_watch=for_watch) > 0


def _asked_by_people() -> TaskQuerySet:
    return DownloadTask.objects.filter(purpose__lt=Purpose.WATCH)


def _people_in_turn(tasks: TaskQuerySet) -> list[int]:
    """Return the people with waiting tasks, the one served longest ago first."""
    people = list(tasks.filter(status=Status.WAITING).values_list("user", flat=True).distinct())
    if len(people) < 2:
        return people
    turns = Turn.objects.filter(user__in=people).values_list("user", "served_at", "pk")
    order = {user_id: (served_at or LONG_AGO, pk) for user_id, served_at, pk in turns}
    return sorted(people, key=lambda user_id: order.get(user_id, (LONG_AGO, 0)))


def _ready(tasks: TaskQuerySet, state: State, may_fetch: bool) -> TaskQuerySet:
    due = Q(not_before=None) | Q(not_before__lte=state.now)
    waiting = tasks.filter(due, status=Status.WAITING, lease_until=None)
    return waiting.ready(may_fetch=may_fetch).order_by("purpose", "queued_at", "pk")


def _own_ahead(task: DownloadTask, state: State, may_fetch: bool) -> int:
    earlier = (
        Q(purpose__lt=task.purpose)
        | Q(purpose=task.purpose, queued_at__lt=task.queued_at)
        | Q(purpose=task.purpose, queued_at=task.queued_at, pk__lt=task.pk)
    )
    return _ready(_asked_by_people(), state, may_fetch).filter(earlier, user=task.user_id).count()


def _ready_counts(state: State, but_user_id: int, may_fetch: bool) -> dict[int, int]:
    ready = _ready(_asked_by_people().exclude(user=but_user_id), state, may_fetch).order_by()
    return dict(ready.values_list("user").annotate(Count("pk")))
