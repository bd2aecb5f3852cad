"""Staff pause the whole queue. Quota, a bad key and a dead network pause fetching only."""

from datetime import datetime, timedelta

from downloads import clock
from downloads.models import FetchPause, QueueControl
from downloads.queue import api, quota
from downloads.queue.lock import Queue, locked
from downloads.queue.wake import wake
from downloads.youtube.errors import ApiError, BadKey, QuotaExceeded, Transient

PROBE_INTERVAL = timedelta(seconds=15)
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
        _lift(queue.control)
        wake()


def fetch_pause(queue: Queue) -> FetchPause | None:
    """The pause on fetching that is in force."""
    control = queue.control
    if control.fetch_pause == FetchPause.QUOTA and _is_due(queue):
        return None
    if control.fetch_pause == FetchPause.KEY and control.fetch_pause_key != api.key_fingerprint():
        # A web host may run without the key, so it goes by what the workers found.
        return None if api.has_key() else FetchPause.KEY
    return FetchPause(control.fetch_pause) if control.fetch_pause else None


def pause_fetching(error: QuotaExceeded | BadKey | Transient) -> None:
    with locked() as queue:
        control = queue.control
        if isinstance(error, QuotaExceeded):
            control.fetch_pause = FetchPause.QUOTA
            control.fetch_pause_until = _quota_return(queue.now)
        else:
            is_key = isinstance(error, BadKey)
            control.fetch_pause = FetchPause.KEY if is_key else FetchPause.NETWORK
            control.fetch_pause_until = queue.now + PROBE_INTERVAL
        control.fetch_pause_error = str(error)
        control.fetch_pause_key = api.key_fingerprint()
        control.save()


def awaits_probe(queue: Queue) -> bool:
    return queue.control.fetch_pause in (FetchPause.KEY, FetchPause.NETWORK)


def take_probe_turn(queue: Queue) -> bool:
    """Whether a probe is due. If so, it is the caller's to make."""
    if not (awaits_probe(queue) and _is_due(queue)):
        return False
    queue.control.fetch_pause_until = queue.now + PROBE_INTERVAL
    queue.control.save()
    return True


def probe() -> ApiError | None:
    """Try the key and the network with one request, and pause or go on by the answer."""
    with api.connect() as client:
        try:
            client.probe()
        except (QuotaExceeded, BadKey, Transient) as error:
            pause_fetching(error)
            return error
        except ApiError:
            pass  # Any other answer shows that the API can be reached with this key.
    with locked() as queue:
        quota.record(None, client.units, queue.now)
        if awaits_probe(queue):
            _lift(queue.control)
            wake()
    return None


def _quota_return(now: datetime) -> datetime:
    if now - clock.last_reset(now) < LATE_RESET:
        return now + LATE_RESET_WAIT
    return clock.next_reset(now)


def _is_due(queue: Queue) -> bool:
    until = queue.control.fetch_pause_until
    return until is None or until <= queue.now


def _lift(control: QueueControl) -> None:
    control.fetch_pause = control.fetch_pause_error = control.fetch_pause_key = ""
    control.fetch_pause_until = None
    control.save()
