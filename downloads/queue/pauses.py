"""Staff and a full disk pause the whole queue. Faults of the API pause fetching only."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum

from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from downloads import clock
from downloads.clock import with_zone
from downloads.models import DownloadTask, FetchPause, QueueControl
from downloads.queue import quota, transitions
from downloads.queue.control import State, locked, wake
from downloads.reasons import Reason
from project import api_key
from project.models import StoredKey

PROBE_INTERVAL = timedelta(seconds=15)
# Trying these again spends quota, so the waits grow to a quarter of the time that they have lasted.
COSTLY = (FetchPause.COMMENTS, FetchPause.DISK)
CURED_BY_A_KEY = (FetchPause.KEY, FetchPause.NETWORK, FetchPause.QUOTA)
LONGEST_PROBE_INTERVAL = timedelta(minutes=15)
RELAPSE_WITHIN = timedelta(minutes=5)
# Google's reset can come a little late. Believing that refusal would lose a whole day.
LATE_RESET = timedelta(minutes=15)
LATE_RESET_WAIT = timedelta(minutes=3)


class Cause(StrEnum):
    STAFF = "staff"
    QUOTA = "quota"
    NO_QUOTA = "no_quota"  # Refused, although nothing was spent.
    RESERVE = "reserve"
    WATCH_SHARE = "watch_share"
    SEARCHES = "searches"  # It holds up one download, and no fetch.
    KEY = "key"
    NETWORK = "network"
    COMMENTS = "comments"
    DISK = "disk"


@dataclass(frozen=True)
class Pause:
    """What keeps tasks waiting, in words for the people concerned."""

    cause: Cause
    until: datetime | None = None
    error: str = ""

    @property
    def code(self) -> str:
        return f"paused_{self.cause}"

    @property
    def stops_files_too(self) -> bool:
        return self.cause in (Cause.STAFF, Cause.DISK)

    @property
    def is_for_quota(self) -> bool:
        shares = (Cause.RESERVE, Cause.WATCH_SHARE, Cause.SEARCHES)
        return self.cause in (Cause.QUOTA, Cause.NO_QUOTA, *shares)

    @property
    def concerns_the_key(self) -> bool:
        return self.cause in (Cause.KEY, Cause.NETWORK, Cause.NO_QUOTA)

    @property
    def for_staff(self) -> str:
        return f"{self.message} {self.fix}".rstrip()

    @property
    def message(self) -> str:
        text = {
            Cause.STAFF: _("Staff have paused the queue. Downloads keep their places."),
            Cause.QUOTA: _("Today's API quota is used up. Fetching goes on at %(time)s."),
            Cause.NO_QUOTA: _(
                "YouTube says that the API quota is used up, although this site has spent none "
                "today. Fetching is tried again at %(time)s."
            ),
            Cause.RESERVE: _(
                "The rest of today's quota is kept for people who have used little of it. "
                "Your fetches go on at %(time)s."
            ),
            Cause.WATCH_SHARE: _(
                "This check does not fit in the share of today's quota that watches may spend. "
                "It goes on at %(time)s."
            ),
            Cause.SEARCHES: _(
                "Today's searches, or your share of them, are used up. This one goes on at "
                "%(time)s, from where it stopped. Comments can still be fetched."
            ),
            Cause.KEY: _("YouTube refuses this site's API key. Fetching waits until it is fixed."),
            Cause.NETWORK: _("YouTube cannot be reached. Fetching goes on as soon as it can."),
            Cause.COMMENTS: _(
                "YouTube is failing to give comments at the moment. Fetching goes on once it does."
            ),
            Cause.DISK: _("The server's disk is full. Downloads go on once there is room."),
        }[self.cause]
        return text % {"time": with_zone(self.until)} if self.until else text

    @property
    def fix(self) -> str:
        """Say what staff can do about the pause."""
        return {
            Cause.NO_QUOTA: _(
                "In the Google Cloud console, look at the quotas of YouTube Data API v3. Another "
                "program may be using the same project, or Google may have taken its quota away, "
                "as it can after 90 idle days."
            ),
            Cause.KEY: _(
                "In the Google Cloud console, check that the project is not suspended, that "
                "YouTube Data API v3 is enabled and that the key's restrictions allow this server. "
                "A superuser can enter a new key in the admin, unless YOUTUBE_API_KEY is set: "
                "then change that, and restart."
            ),
            Cause.DISK: _(
                "Make room in DATA_DIR, and wherever the database and the files are. Resume the "
                "queue if you would rather not wait for it to notice."
            ),
            Cause.NETWORK: _(
                "Check the server's connection, and its proxy if it needs one: that is the one "
                "stored with the API key, or else HTTPS_PROXY, or else on Windows and macOS the "
                "system's."
            ),
        }.get(self.cause, "")


def pause() -> None:
    with locked() as state:
        state.control.paused_by_staff = True
        state.control.save()


def resume() -> None:
    """Lift every kind of pause. One whose cause remains comes back with the next request."""
    with locked() as state:
        state.control.paused_by_staff = False
        state.control.trouble_since = None
        transitions.end_waits(DownloadTask.objects.all(), Reason.NO_ROOM, Reason.SEARCHES_ENDED)
        _lift(state)


def stops_everything(state: State) -> bool:
    return state.control.paused_by_staff or state.control.fetch_pause == FetchPause.DISK


def fetch_pause(state: State) -> FetchPause | None:
    """Return the pause on fetching that is in force."""
    control = state.control
    if control.fetch_pause == FetchPause.QUOTA and _is_due(state):
        return None
    if control.fetch_pause == FetchPause.KEY and control.fetch_pause_key != _key_fingerprint():
        # A web host may run without the key, so it goes by what the workers found.
        return None if api_key.current().key else FetchPause.KEY
    return FetchPause(control.fetch_pause) if control.fetch_pause else None


def pause_on_everyone(state: State) -> Pause | None:
    control = state.control
    if control.paused_by_staff:
        return Pause(Cause.STAFF)
    if not (cause := fetch_pause(state)):
        return None
    if cause == FetchPause.QUOTA:
        until = control.fetch_pause_until
        return Pause(Cause.NO_QUOTA if quota.is_withheld(until, state.now) else Cause.QUOTA, until)
    return Pause(Cause(cause.value), error=control.fetch_pause_error)


def pause_on_person(user_id: int, state: State, *, for_watch: bool = False) -> Pause | None:
    if general := pause_on_everyone(state):
        return general
    if not (cause := quota_limit(quota.Spending(state.now), user_id, for_watch=for_watch)):
        return None
    until = quota.release_time if cause == Cause.RESERVE else clock.next_reset
    return Pause(cause, until(state.now))


def quota_limit(spending: quota.Spending, user_id: int, *, for_watch: bool) -> Cause | None:
    """Return why the person may spend no more, although there is quota left."""
    if spending.allowance(user_id, for_watch=for_watch) > 0:
        return None
    return Cause.WATCH_SHARE if for_watch and spending.is_watch_share_spent else Cause.RESERVE


def searches_return(task: DownloadTask, now: datetime) -> datetime:
    """If the task was free to search, it was YouTube that refused."""
    return _quota_return(now) if quota.may_search(task, now) else quota.release_time(now)


def pause_on_search(task: DownloadTask, now: datetime) -> Pause | None:
    waits = task.reason == Reason.SEARCHES_ENDED and task.not_before and task.not_before > now
    return Pause(Cause.SEARCHES, task.not_before) if waits else None


def pause_fetching(state: State, cause: FetchPause, error: str) -> None:
    control = state.control
    control.trouble_since = _trouble_since(control, state.now) if cause in COSTLY else None
    is_quota = cause == FetchPause.QUOTA
    control.fetch_pause_until = _quota_return(state.now) if is_quota else _next_probe(state)
    control.fetch_pause = cause
    control.fetch_pause_error = error
    control.fetch_pause_key = _key_fingerprint()
    control.save()


def _lift(state: State) -> None:
    control = state.control
    control.fetch_pause = control.fetch_pause_error = control.fetch_pause_key = ""
    control.fetch_pause_until = state.now
    control.save()
    wake()


def record_probe(paused_for: str, units: int, cause: FetchPause | None, error: str) -> None:
    """Pause for what a probe has met, or else lift the pause that it was made for."""
    with locked() as state:
        quota.record_units(None, units, state.now)
        if cause:
            pause_fetching(state, cause, error)
        elif awaits_probe(state) and state.control.fetch_pause == paused_for:
            _lift(state)


def replace_key(credentials: api_key.Credentials, units: int) -> StoredKey:
    """Store a key that has just been checked for so many units. That ends the old one's pause."""
    with locked() as state:
        row = api_key.store(credentials)
        quota.record_units(None, units, state.now)
        transitions.end_waits(DownloadTask.objects.all(), Reason.SEARCHES_ENDED)
        if api_key.current() == credentials and state.control.fetch_pause in CURED_BY_A_KEY:
            _lift(state)
    return row


def awaits_probe(state: State) -> bool:
    return state.control.fetch_pause not in ("", FetchPause.QUOTA)


def take_probe_turn(state: State) -> bool:
    """Return whether a probe is due. If it is, the caller must make it."""
    if not (awaits_probe(state) and _is_due(state)):
        return False
    state.control.fetch_pause_until = _next_probe(state)
    state.control.save()
    return True


def trouble_has_lasted(state: State) -> timedelta:
    return state.now - _trouble_since(state.control, state.now)


def _trouble_since(control: QueueControl, now: datetime) -> datetime:
    since, until = control.trouble_since, control.fetch_pause_until
    return since if since and until and now - until < RELAPSE_WITHIN else now


def _next_probe(state: State) -> datetime:
    lasted = state.now - (state.control.trouble_since or state.now)
    return state.now + min(max(lasted / 4, PROBE_INTERVAL), LONGEST_PROBE_INTERVAL)


def _quota_return(now: datetime) -> datetime:
    if now - clock.last_reset(now) < LATE_RESET:
        return now + LATE_RESET_WAIT
    return clock.next_reset(now)


def _key_fingerprint() -> str:
    """A hash tells whether the key has changed, without storing the key."""
    return salted_hmac("api key", api_key.current().key, algorithm="sha256").hexdigest()


def _is_due(state: State) -> bool:
    until = state.control.fetch_pause_until
    return until is None or until <= state.now
