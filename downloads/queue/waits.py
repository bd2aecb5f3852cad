"""Why a waiting task is not running, in a few words."""

from datetime import datetime
from typing import Any, NamedTuple

from django.db.models import Case, Exists, OuterRef, Q, QuerySet, Value, When
from django.utils.translation import gettext as _

from downloads.models import DownloadTask, Purpose, Status
from downloads.queue.pauses import Cause, Pause, kept_back
from downloads.queue.quota import Spending


class Situation(NamedTuple):
    now: datetime
    pause: Pause | None
    spending: Spending
    poller_is_alive: bool
    slots_taken: int
    slots: int

    def facts(self, *fields: str) -> QuerySet[Any, dict[str, Any]]:
        """What `explain` needs to know of each waiting task, by the claim's own rules.

        Each rule costs a look-up for each row, so it is applied only when it can be the cause.
        """
        itself = DownloadTask.objects.filter(pk=OuterRef("pk"))
        is_ready = Exists(itself.ready(may_fetch=True))
        may_wait_for_others = 0 < self.slots_taken < self.slots
        spending = self.spending
        may_not_fetch = self.pause or spending.is_down_to_reserve or spending.is_watch_share_spent
        waiting: QuerySet[Any] = DownloadTask.objects.filter(status=Status.WAITING)
        return waiting.values(
            "user",
            "purpose",
            *fields,
            is_batch=Q(video=None),
            is_ready=is_ready
            if may_wait_for_others
            else Case(When(video=None, then=is_ready), default=True),
            only_writes=Exists(itself.ready(may_fetch=False)) if may_not_fetch else Value(False),
            backs_off=Case(When(not_before__gt=self.now, then=True), default=False),
        )

    def explain(self, facts: dict[str, Any]) -> str:
        """Of several causes, the one that is likely to last longest."""
        if self.pause and self.pause.stops_files_too:
            return _in_short(self.pause.cause)
        if facts["is_batch"] and not facts["is_ready"]:
            return _("Waits for its videos")
        for_watch = facts["purpose"] == Purpose.WATCH
        if not facts["only_writes"] and (cause := self._stops_fetching(facts["user"], for_watch)):
            return _in_short(cause)
        if not self.poller_is_alive:
            return _("The workers are silent")
        if facts["backs_off"]:
            return _("Backing off after a fault")
        if not facts["is_ready"]:
            return _("Another task is fetching the same video")
        if for_watch:
            return _("A watch, which goes after other work")
        return _("About to start") if self.slots_taken < self.slots else _("No free slot")

    def _stops_fetching(self, user_id: int, for_watch: bool) -> Cause | None:
        if self.pause:
            return self.pause.cause
        return kept_back(self.spending, user_id, for_watch=for_watch)


def _in_short(cause: Cause) -> str:
    return {
        Cause.STAFF: _("Paused by staff"),
        Cause.QUOTA: _("Today's quota is used up"),
        Cause.NO_QUOTA: _("YouTube gives no quota"),
        Cause.RESERVE: _("Only the reserve is left, and it is kept for others"),
        Cause.WATCH_SHARE: _("Watches have spent their share of today's quota"),
        Cause.KEY: _("The API key is refused"),
        Cause.NETWORK: _("YouTube cannot be reached"),
        Cause.COMMENTS: _("YouTube gives no comments"),
        Cause.DISK: _("Disk full"),
    }[cause]
