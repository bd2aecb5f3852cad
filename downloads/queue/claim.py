from django.conf import settings

from downloads.models import KINDS_OF_WORK, DownloadTask, Status, Turn, Work
from downloads.models.conditions import InvalidConditions
from downloads.queue import batches, line, pauses, snapshots, transitions
from downloads.queue.lock import Queue, locked
from downloads.reasons import Reason


def claim(only: line.Candidates | None = None) -> Work | None:
    """Take the next task or batch, if there is a free slot.

    `only` limits the caller to its own work. It then waits for its turn while workers are
    alive, and skips the line when nobody is there to serve those ahead.
    """
    with locked() as queue:
        sweep(queue)
        if pauses.stops_everything(queue) or line.running() >= settings.QUEUE_CONCURRENCY:
            return None
        alone = only and not queue.control.poller_is_alive
        work = _next_valid(queue, only if only and alone else line.everything())
        if not work or (only and not _is_among(work, only)):
            return None
        transitions.start(work, queue.now)
        Turn.objects.update_or_create(user_id=work.user_id, defaults={"served_at": queue.now})
        return work


def sweep(queue: Queue) -> None:
    """Requeue work whose lease has lapsed, and end what is out of time."""
    snapshots.close_overdue(queue.now)
    batches.close_overdue(queue.now)
    for kind in KINDS_OF_WORK:
        for work in kind.objects.filter(lease_until__lte=queue.now):
            work.lease_until = None
            work.save(update_fields=["lease_until"])
            if work.status == Status.DOING:
                transitions.set_back(work, queue.now, "Its worker went silent.", backoff=False)


def _next_valid(queue: Queue, candidates: line.Candidates) -> Work | None:
    while work := line.next_up(queue, candidates):
        try:
            scope = work.conditions.scope
        except InvalidConditions as error:
            transitions.fail(work, queue.now, Reason.INVALID_CONDITIONS, str(error))
            continue
        if not isinstance(work, DownloadTask) or snapshots.suits(work, scope):
            return work
        if work.stored_only:
            transitions.expire(work, queue.now)
        else:
            # It goes through the line again: someone may be fetching the snapshot it joins.
            work.snapshot = snapshots.choose(work.video, scope, queue.now)
            work.save(update_fields=["snapshot"])
    return None


def _is_among(work: Work, candidates: line.Candidates) -> bool:
    return any(
        isinstance(work, each.model) and each.filter(pk=work.pk).exists() for each in candidates
    )
