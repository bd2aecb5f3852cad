"""Who is next. The claim and the place that people are shown both come from here."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import Count, Q, QuerySet

from downloads.models import KINDS_OF_WORK, UNFINISHED, Batch, DownloadTask, Status, Turn, Work
from downloads.models.conditions import InvalidConditions
from downloads.models.work import BUILT_IN_ACCOUNT
from downloads.queue import deadlines, pauses, quota, resting, snapshots, transitions
from downloads.queue.control import State, locked
from downloads.reasons import Reason

LONG_AGO = datetime(2000, 1, 1, tzinfo=UTC)
# A video of more comments keeps a slice busy by itself.
SMALL_VIDEO = 2000
CLOCK_SLACK = timedelta(minutes=1)

Candidates = Sequence[QuerySet[Any]]


def claim(only: Work | None = None) -> Work | None:
    """Take the next task or batch, if there is a free slot.

    `only` limits the caller to its own request. It then waits for its turn while workers are
    alive, and goes ahead when nobody is there to serve the others.
    """
    with locked() as state:
        sweep(state)
        if pauses.stops_everything(state) or running() >= settings.QUEUE_CONCURRENCY:
            return None
        is_alone = not state.control.poller_is_alive
        work = _next_valid(state, _with_its_tasks(only) if only and is_alone else _everything())
        if not work or (only and not _is_part_of(only, work)):
            return None
        if work.for_watch and _is_a_watch_running():
            return None
        transitions.start(work, state.now)
        Turn.objects.update_or_create(user_id=work.user_id, defaults={"served_at": state.now})
        return work


def claim_beside(
    first: DownloadTask, batch_id: int, state: State, count: int, *, may_fetch: bool
) -> list[DownloadTask]:
    """Take small videos of the batch into the slot of `first`. The caller holds the lock."""
    if pauses.stops_everything(state):
        return []
    user_id = first.user_id
    members = DownloadTask.objects.filter(entries__batch=batch_id, user=user_id, failures=0)
    members = members.exclude(snapshot__youtube_count__gt=SMALL_VIDEO)
    members = members.exclude(snapshot__row_count__gt=SMALL_VIDEO)
    ready = _ready(members, state, may_fetch and _can_fetch(state, user_id, first.for_watch))
    ready = ready.select_related("video", "snapshot").annotate(has_rival=snapshots.has_rival())
    tasks = [each for each in ready[:count] if _prepare(each, state, has_rival=each.has_rival)]
    transitions.start_in_slot(tasks, first.slot, state.now)
    return tasks


def takes_company(task: DownloadTask) -> bool:
    """After an attempt that got nowhere it runs alone, since it may be what kills workers."""
    counts = (task.snapshot.youtube_count or 0, task.snapshot.row_count) if task.snapshot else (0,)
    return not task.failures and max(counts) <= SMALL_VIDEO


def is_turn_of(batch_id: int, state: State) -> bool:
    """Whether the next claim would take one of the batch's videos."""
    work = _next_up(state, _everything())
    return isinstance(work, DownloadTask) and work.entries.filter(batch=batch_id).exists()


def sweep(state: State) -> None:
    """Requeue work whose lease has lapsed, and end what is out of time or has lost its owner."""
    deadlines.close_overdue(state.now)
    # A lease that is longer than any that is given out was dated by a clock that was fast.
    too_late = transitions.lease_end(state.now) + CLOCK_SLACK
    has_lapsed = Q(lease_until__lte=state.now) | Q(lease_until__gt=too_late)
    for kind in KINDS_OF_WORK:
        ownerless = kind.objects.filter(status__in=UNFINISHED, user__in=deactivated_people())
        if ownerless.exists():
            transitions.cancel(ownerless, state.now, Reason.DEACTIVATED)
        for work in kind.objects.filter(has_lapsed):
            work.lease_until = None
            work.save(update_fields=["lease_until"])
            if work.status == Status.DOING:
                transitions.set_back(work, state.now, "Its worker went silent.", backoff=False)


def deactivated_people() -> QuerySet[User]:
    return User.objects.filter(is_active=False).exclude(username=BUILT_IN_ACCOUNT)


def end_waits_for_room(work: Work) -> None:
    with locked():
        for each in _with_its_tasks(work):
            transitions.end_waits_for_room(each)


def running() -> int:
    """How many slots are taken."""
    return sum(len(set(each.values_list("slot"))) for each in _leased())


def _leased() -> Candidates:
    # For "is not null", SQLite would read the whole table.
    return [kind.objects.filter(lease_until__gt=LONG_AGO) for kind in KINDS_OF_WORK]


def _is_a_watch_running() -> bool:
    """Watches take one slot between them, so only one slice at a time draws on their share."""
    return any(each.filter(for_watch=True).exists() for each in _leased())


def is_leased(work: Work) -> bool:
    return any(each.filter(lease_until__isnull=False).exists() for each in _with_its_tasks(work))


def is_anothers_turn(user_id: int, state: State) -> bool:
    work = _next_up(state, _everything())
    return bool(work and work.user_id != user_id)


def is_anyone_waiting(state: State) -> bool:
    """Whether a worker would take a person's request, if a watch gave up its slot."""
    is_full = running() >= settings.QUEUE_CONCURRENCY
    return (
        is_full
        and state.control.poller_is_alive
        and bool(_first(state, _everything(), for_watch=False))
    )


def ahead_of(work: Work, state: State) -> int:
    """How many tasks are running or get a slice before this one does."""
    if work.status != Status.WAITING:
        return 0
    # A pause that holds this task up as well changes nobody's place.
    same_pause = work.needs_api and not _can_fetch(state, work.user_id)
    turns = _people_in_turn(_asked_by_people())
    rounds = _own_ahead(work, state, same_pause or _can_fetch(state, work.user_id))
    fetching, writing = _ready_counts(state, may_fetch=True), _ready_counts(state, may_fetch=False)
    ahead, is_earlier = rounds, True
    for user_id in turns:
        if user_id == work.user_id:
            is_earlier = False
        else:
            counts = fetching if same_pause or _can_fetch(state, user_id) else writing
            ahead += min(counts.get(user_id, 0), rounds + is_earlier)
    return running() + ahead


def _next_valid(state: State, candidates: Candidates) -> Work | None:
    while work := _next_up(state, candidates):
        if not resting.take_up(work, state.now) and _prepare(work, state):
            break
    return work


def _prepare(work: Work, state: State, *, has_rival: bool = True) -> bool:
    """Return whether it can run as it is. If not, it has been ended or given another snapshot."""
    try:
        scope = work.conditions.scope
    except InvalidConditions as error:
        transitions.fail(work, state.now, Reason.INVALID_CONDITIONS, str(error))
        return False
    if not isinstance(work, DownloadTask):
        return True
    # With another snapshot it waits for its turn again: someone may be fetching that one.
    if snapshots.suits(work, scope):
        if not (further := has_rival and snapshots.further_than_its_own(work, scope)):
            return True
        transitions.amend(work, snapshot=further)
    elif work.stored_only:
        transitions.expire(work, state.now)
    else:
        [snapshot] = snapshots.choose_for(work, [work.video], scope, state.now)
        transitions.amend(work, snapshot=snapshot)
    return False


def _next_up(state: State, candidates: Candidates) -> Work | None:
    return _first(state, candidates, for_watch=False) or _first(state, candidates, for_watch=True)


def _first(state: State, candidates: Candidates, *, for_watch: bool) -> Work | None:
    candidates = _narrowed(candidates, for_watch=for_watch)
    for user_id in _people_in_turn(candidates):
        may_fetch = _can_fetch(state, user_id, for_watch)
        firsts = [_ready(each, state, may_fetch).filter(user_id=user_id)[:1] for each in candidates]
        if found := [work for first in firsts for work in first]:
            next_work: Work = min(found, key=_own_order)
            return next_work
    return None


def _can_fetch(state: State, user_id: int, for_watch: bool = False) -> bool:
    if pauses.fetch_pause(state):
        return False
    return quota.allowance(user_id, state.now, for_watch=for_watch) > 0


def _asked_by_people() -> Candidates:
    return _narrowed(_everything(), for_watch=False)


def _narrowed(candidates: Candidates, *, for_watch: bool) -> Candidates:
    # An exact match becomes "NOT for_watch", which SQLite does not look up in an index.
    return [each.filter(for_watch__in=[for_watch]) for each in candidates]


def _everything() -> Candidates:
    return [kind.objects.all() for kind in KINDS_OF_WORK]


def _with_its_tasks(work: Work) -> Candidates:
    tasks = [work.tasks.all()] if isinstance(work, Batch) else []
    return [type(work)._default_manager.filter(pk=work.pk), *tasks]


def _is_part_of(request: Work, work: Work) -> bool:
    return any(
        isinstance(work, each.model) and each.filter(pk=work.pk).exists()
        for each in _with_its_tasks(request)
    )


def _people_in_turn(candidates: Candidates) -> list[int]:
    """Those with waiting work, the one served longest ago first."""
    people: set[int] = set()
    for each in candidates:
        people.update(each.filter(status=Status.WAITING).values_list("user", flat=True).distinct())
    if len(people) < 2:
        return list(people)
    turns = Turn.objects.filter(user__in=people).values_list("user", "served_at", "pk")
    order = {user_id: (served_at or LONG_AGO, pk) for user_id, served_at, pk in turns}
    return sorted(people, key=lambda user_id: order.get(user_id, (LONG_AGO, 0)))


def _ready(works: Any, state: State, may_fetch: bool) -> QuerySet[Any]:
    due = Q(not_before=None) | Q(not_before__lte=state.now)
    waiting = works.filter(due, status=Status.WAITING, lease_until=None)
    ready: QuerySet[Any] = waiting.ready(may_fetch=may_fetch)
    return ready.order_by("-stored_only", "queued_at", "pk")


def _own_order(work: Work) -> tuple[bool, datetime]:
    # Files from stored comments go first, or they would wait days behind the fetch they show.
    return not work.stored_only, work.queued_at


def _own_ahead(work: Work, state: State, may_fetch: bool) -> int:
    def earlier(kind: type[Work]) -> Iterator[Q]:
        yield Q(stored_only__gt=work.stored_only)
        yield Q(stored_only=work.stored_only, queued_at__lt=work.queued_at)
        if isinstance(work, kind):
            yield Q(stored_only=work.stored_only, queued_at=work.queued_at, pk__lt=work.pk)

    return sum(
        _ready(each, state, may_fetch)
        .filter(Q(*earlier(each.model), _connector=Q.OR), user_id=work.user_id)
        .count()
        for each in _asked_by_people()
    )


def _ready_counts(state: State, *, may_fetch: bool) -> dict[int, int]:
    counts: dict[int, int] = {}
    for each in _asked_by_people():
        by_person = _ready(each, state, may_fetch).order_by().values_list("user")
        for user_id, count in by_person.annotate(Count("pk")):
            counts[user_id] = counts.get(user_id, 0) + count
    return counts
