"""Staff and a full disk pause the whole queue. Faults of the API pause fetching only."""

from datetime import datetime, timedelta

from downloads import clock
from downloads.models import KINDS_OF_WORK, FetchPause, QueueControl
from downloads.queue import api, disk, transitions
from downloads.queue.lock import Queue, locked
from downloads.queue.wake import wake
from downloads.youtube.errors import BadKey, CommentsDown, QuotaExceeded, Transient

PROBE_INTERVAL = timedelta(seconds=15)
# Trying these again spends quota, so the waits grow to a quarter of the time that they have lasted.
COSTLY = (FetchPause.COMMENTS, FetchPause.DISK)
LONGEST_PROBE_INTERVAL = timedelta(minutes=15)
RELAPSE_WITHIN = timedelta(minutes=5)
# Google's reset can come a little late. Believing that refusal would lose a whole day.
LATE_RESET = timedelta(minutes=15)
LATE_RESET_WAIT = timedelta(minutes=3)


def pause() -> None:
    with locked() as queue:
        queue.control.paused_by_staff = True
        queue.control.save()


def resume() -> None:
    """Lift every kind of pause. One whose cause remains comes back with the next request."""
    with locked() as queue:
        queue.control.paused_by_staff = False
        queue.control.trouble_since = None
        for kind in KINDS_OF_WORK:
            transitions.end_waits_for_room(kind.objects.all())
        lift(queue)


def stops_everything(queue: Queue) -> bool:
    return queue.control.paused_by_staff or queue.control.fetch_pause == FetchPause.DISK


def fetch_pause(queue: Queue) -> FetchPause | None:
    """The pause on fetching that is in force."""
    control = queue.control
    if control.fetch_pause == FetchPause.QUOTA and _is_due(queue):
        return None
    if control.fetch_pause == FetchPause.KEY and control.fetch_pause_key != api.key_fingerprint():
        # A web host may run without the key, so it goes by what the workers found.
        return None if api.has_key() else FetchPause.KEY
    return FetchPause(control.fetch_pause) if control.fetch_pause else None


def cause_of(error: Exception) -> FetchPause | None:
    """The pause that this error calls for, if it strikes everyone."""
    match error:
        case QuotaExceeded():
            return FetchPause.QUOTA
        case BadKey():
            return FetchPause.KEY
        case CommentsDown():
            return FetchPause.COMMENTS
        case Transient():
            return FetchPause.NETWORK
    return FetchPause.DISK if disk.is_full(error) else None


def pause_fetching(queue: Queue, cause: FetchPause, error: str) -> None:
    control = queue.control
    control.trouble_since = _trouble_since(control, queue.now) if cause in COSTLY else None
    is_quota = cause == FetchPause.QUOTA
    control.fetch_pause_until = _quota_return(queue.now) if is_quota else _next_probe(queue)
    control.fetch_pause = cause
    control.fetch_pause_error = error
    control.fetch_pause_key = api.key_fingerprint()
    control.save()


def lift(queue: Queue) -> None:
    control = queue.control
    control.fetch_pause = control.fetch_pause_error = control.fetch_pause_key = ""
    control.fetch_pause_until = queue.now
    control.save()
    wake()


def awaits_probe(queue: Queue) -> bool:
    return queue.control.fetch_pause not in ("", FetchPause.QUOTA)


def take_probe_turn(queue: Queue) -> bool:
    """Whether a probe is due. If so, it is the caller's to make."""
    if not (awaits_probe(queue) and _is_due(queue)):
        return False
    queue.control.fetch_pause_until = _next_probe(queue)
    queue.control.save()
    return True


def trouble_has_lasted(queue: Queue) -> timedelta:
    return queue.now - _trouble_since(queue.control, queue.now)


def _trouble_since(control: QueueControl, now: datetime) -> datetime:
    since, until = control.trouble_since, control.fetch_pause_until
    return since if since and until and now - until < RELAPSE_WITHIN else now


def _next_probe(queue: Queue) -> datetime:
    lasted = queue.now - (queue.control.trouble_since or queue.now)
    return queue.now + min(max(lasted / 4, PROBE_INTERVAL), LONGEST_PROBE_INTERVAL)


def _quota_return(now: datetime) -> datetime:
    if now - clock.last_reset(now) < LATE_RESET:
        return now + LATE_RESET_WAIT
    return clock.next_reset(now)


def _is_due(queue: Queue) -> bool:
    until = queue.control.fetch_pause_until
    return until is None or until <= queue.now
