"""Who is next. The claim and the place that people are shown both come from here."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import Any

from django.db.models import Count, Q, QuerySet

from downloads.models import KINDS_OF_WORK, Status, Turn, Work
from downloads.queue import pauses, quota
from downloads.queue.lock import Queue

NEVER = datetime.min.replace(tzinfo=UTC)

Candidates = Sequence[QuerySet[Any]]


def everything() -> Candidates:
    return [kind.objects.all() for kind in KINDS_OF_WORK]


def running() -> int:
    return sum(kind.objects.filter(lease_until__isnull=False).count() for kind in KINDS_OF_WORK)


def next_up(queue: Queue, candidates: Candidates) -> Work | None:
    for user_id in _people_in_turn(candidates):
        may_fetch = can_fetch(queue, user_id)
        firsts = [_ready(each, queue, may_fetch).filter(user_id=user_id)[:1] for each in candidates]
        if found := [work for first in firsts for work in first]:
            next_work: Work = min(found, key=_own_order)
            return next_work
    return None


def can_fetch(queue: Queue, user_id: int) -> bool:
    return not pauses.fetch_pause(queue) and quota.allowance(user_id, queue.now) > 0


def ahead_of(work: Work, queue: Queue) -> int:
    """How many tasks are running or get a slice before this one does."""
    if work.status != Status.WAITING:
        return 0
    # A pause that holds this task up as well changes nobody's place.
    same_pause = work.needs_api and not can_fetch(queue, work.user_id)
    turns = _people_in_turn(everything())
    rounds = _own_ahead(work, queue, same_pause or can_fetch(queue, work.user_id))
    fetching, writing = _ready_counts(queue, may_fetch=True), _ready_counts(queue, may_fetch=False)
    ahead, is_earlier = rounds, True
    for user_id in turns:
        if user_id == work.user_id:
            is_earlier = False
        else:
            counts = fetching if same_pause or can_fetch(queue, user_id) else writing
            ahead += min(counts.get(user_id, 0), rounds + is_earlier)
    return running() + ahead


def _people_in_turn(candidates: Candidates) -> list[int]:
    """Those with waiting work, the one served longest ago first."""
    people: set[int] = set()
    for each in candidates:
        people.update(each.filter(status=Status.WAITING).values_list("user", flat=True).distinct())
    if len(people) < 2:
        return list(people)
    turns = Turn.objects.filter(user__in=people).values_list("user", "served_at", "pk")
    order = {user_id: (served_at or NEVER, pk) for user_id, served_at, pk in turns}
    return sorted(people, key=lambda user_id: order.get(user_id, (NEVER, 0)))


def _ready(works: Any, queue: Queue, may_fetch: bool) -> QuerySet[Any]:
    due = Q(not_before=None) | Q(not_before__lte=queue.now)
    waiting = works.filter(due, status=Status.WAITING, lease_until=None)
    ready: QuerySet[Any] = waiting.ready(may_fetch=may_fetch)
    return ready.order_by("-stored_only", "queued_at", "pk")


def _own_order(work: Work) -> tuple[bool, datetime]:
    # Files from stored comments go first, or they would wait days behind the fetch they show.
    return not work.stored_only, work.queued_at


def _own_ahead(work: Work, queue: Queue, may_fetch: bool) -> int:
    def earlier(kind: type[Work]) -> Iterator[Q]:
        yield Q(stored_only__gt=work.stored_only)
        yield Q(stored_only=work.stored_only, queued_at__lt=work.queued_at)
        if isinstance(work, kind):
            yield Q(stored_only=work.stored_only, queued_at=work.queued_at, pk__lt=work.pk)

    return sum(
        _ready(each, queue, may_fetch)
        .filter(Q(*earlier(each.model), _connector=Q.OR), user_id=work.user_id)
        .count()
        for each in everything()
    )


def _ready_counts(queue: Queue, *, may_fetch: bool) -> dict[int, int]:
    counts: dict[int, int] = {}
    for each in everything():
        by_person = _ready(each, queue, may_fetch).order_by().values_list("user")
        for user_id, count in by_person.annotate(Count("pk")):
            counts[user_id] = counts.get(user_id, 0) + count
    return counts
