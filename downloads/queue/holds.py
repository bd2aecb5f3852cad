"""What keeps work waiting, in words for the people concerned."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from django.utils.translation import gettext as _

from downloads.models import FetchPause
from downloads.queue import pauses, quota
from downloads.queue.lock import Queue
from downloads.times import with_zone


class Cause(StrEnum):
    STAFF = "staff"
    QUOTA = "quota"
    RESERVE = "reserve"
    KEY = "key"
    NETWORK = "network"


@dataclass(frozen=True)
class Hold:
    cause: Cause
    until: datetime | None = None
    error: str = ""

    @property
    def message(self) -> str:
        text = {
            Cause.STAFF: _("Staff have paused the queue. Downloads keep their places."),
            Cause.QUOTA: _("Today's API quota is used up. Fetching goes on at %(time)s."),
            Cause.RESERVE: _(
                "The rest of today's quota is kept for people who have used little of it. "
                "Your fetches go on at %(time)s."
            ),
            Cause.KEY: _("YouTube refuses this site's API key. Fetching waits until it is fixed."),
            Cause.NETWORK: _("YouTube cannot be reached. Fetching goes on as soon as it can."),
        }[self.cause]
        return text % {"time": with_zone(self.until)} if self.until else text

    @property
    def fix(self) -> str:
        """What staff can do about it."""
        return {
            Cause.KEY: _(
                "In the Google Cloud console, check that YouTube Data API v3 is enabled and that "
                "the key's restrictions allow this server. For a new key, change YOUTUBE_API_KEY "
                "and restart."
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
        return Hold(Cause.QUOTA, until=control.fetch_pause_until)
    return Hold(Cause(pause.value), error=control.fetch_pause_error)


def on_fetches_of(user_id: int, queue: Queue) -> Hold | None:
    if hold := on_everyone(queue):
        return hold
    if quota.allowance(user_id, queue.now) <= 0:
        return Hold(Cause.RESERVE, until=quota.release_time(queue.now))
    return None
