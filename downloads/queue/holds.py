"""What keeps work waiting, in words for the people concerned."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from django.utils.translation import gettext as _

from downloads.clock import with_zone
from downloads.models import FetchPause
from downloads.queue import pauses, quota
from downloads.queue.lock import Queue


class Cause(StrEnum):
    STAFF = "staff"
    QUOTA = "quota"
    NO_QUOTA = "no_quota"  # Refused, although nothing was spent.
    RESERVE = "reserve"
    KEY = "key"
    NETWORK = "network"
    COMMENTS = "comments"
    DISK = "disk"


@dataclass(frozen=True)
class Hold:
    cause: Cause
    until: datetime | None = None
    error: str = ""

    @property
    def stops_files_too(self) -> bool:
        return self.cause in (Cause.STAFF, Cause.DISK)

    @property
    def is_for_quota(self) -> bool:
        return self.cause in (Cause.QUOTA, Cause.NO_QUOTA, Cause.RESERVE)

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
        """What staff can do about it."""
        return {
            Cause.NO_QUOTA: _(
                "In the Google Cloud console, look at the quotas of YouTube Data API v3. Another "
                "program may be using the same project, or Google may have taken its quota away, "
                "as it can after 90 idle days."
            ),
            Cause.KEY: _(
                "In the Google Cloud console, check that the project is not suspended, that "
                "YouTube Data API v3 is enabled and that the key's restrictions allow this server. "
                "For a new key, change YOUTUBE_API_KEY and restart."
            ),
            Cause.DISK: _(
                "Make room in DATA_DIR, and wherever the database and the files are. Resume the "
                "queue if you would rather not wait for it to notice."
            ),
            Cause.NETWORK: _("Check the server's connection, and HTTPS_PROXY if it needs a proxy."),
        }.get(self.cause, "")


def on_everyone(queue: Queue) -> Hold | None:
    control = queue.control
    if control.paused_by_staff:
        return Hold(Cause.STAFF)
    if not (pause := pauses.fetch_pause(queue)):
        return None
    if pause == FetchPause.QUOTA:
        until = control.fetch_pause_until
        return Hold(Cause.NO_QUOTA if quota.is_withheld(until, queue.now) else Cause.QUOTA, until)
    return Hold(Cause(pause.value), error=control.fetch_pause_error)


def on_fetches_of(user_id: int, queue: Queue) -> Hold | None:
    if hold := on_everyone(queue):
        return hold
    if quota.allowance(user_id, queue.now) <= 0:
        return Hold(Cause.RESERVE, until=quota.release_time(queue.now))
    return None
