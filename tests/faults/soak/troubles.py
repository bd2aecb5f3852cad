"""Troubles beyond the random passing faults: one at a time, each until the queue has met it."""

from collections import Counter
from contextlib import suppress
from itertools import cycle

from django.db import OperationalError

from downloads.models import DownloadTask, FetchPause, QueueControl
from downloads.queue import locked, transitions
from downloads.reasons import Reason
from tests.faults.traps import Trap
from tests.standin import Fault

KILLS_BETWEEN_TROUBLES = 2
COMMENT_RESOURCES = ("commentThreads", "comments")


class Troubles:
    def __init__(self, api):
        self.api = api
        self.met = Counter()
        self._current = None
        self._due_at = KILLS_BETWEEN_TROUBLES
        self._all = cycle(
            {
                "401": lambda: self._outage(FetchPause.KEY, Fault.UNAUTHORIZED),
                "trickling body": lambda: self._once(Fault.TRICKLE, "commentThreads"),
                "empty first page": lambda: self._once(Fault.EMPTY_LIST, "commentThreads"),
                "full disk": self._full_disk,
                "stuck token": self._stuck_token,
                "empty replies": lambda: self._once(Fault.EMPTY_LIST, "comments"),
                "comments down": lambda: self._outage(
                    FetchPause.COMMENTS, Fault.PROCESSING_FAILURE, COMMENT_RESOURCES
                ),
                "trickling headers": lambda: self._once(Fault.TRICKLE_HEADERS, "comments"),
                "replies not found": lambda: self._once(Fault.COMMENT_NOT_FOUND, "comments"),
                "suspended project": lambda: self._outage(FetchPause.KEY, Fault.PROJECT_SUSPENDED),
            }.items()
        )

    def advance(self, kills, *, has_work):
        """Each trouble is a generator, which ends once it has struck."""
        if self._current:
            name, trouble = self._current
            if next(trouble, "over") == "over":
                self.met[name] += 1
                self._current, self._due_at = None, kills + KILLS_BETWEEN_TROUBLES
        elif has_work and kills >= self._due_at:
            name, begin = next(self._all)
            self._current = name, begin()

    def _once(self, fault, resource):
        struck = []

        def strikes(request):
            is_first_page = request.params.get("maxResults") == "100" and not request.token
            return is_first_page and not struck.append(request)

        self.api.inject(fault, resource, when=strikes)
        while not struck:
            yield

    def _outage(self, pause, fault, resources=(None,)):
        lasts = True
        for resource in resources:
            self.api.inject(fault, resource, times=None, when=lambda request: lasts)
        yield from _until_paused(pause)
        lasts = False

    def _full_disk(self):
        Trap.FULL_DISK.set()
        yield from _until_paused(FetchPause.DISK)
        Trap.FULL_DISK.path.unlink()
        yield  # A slice may be meeting it just now.
        # A restarted `serve` finds room for its probe, so a task can meet this disk twice. It
        # would then stand aside for longer than the run lasts.
        with locked():
            transitions.end_waits(DownloadTask.objects.all(), Reason.NO_ROOM)

    def _stuck_token(self):
        """The stand-in would give the same token again, so all tokens expire as well."""
        stuck = []

        def is_stuck(request):
            if request.token and not stuck:
                stuck.append(request.token)
                self.api.expire_tokens()
            return request.token in stuck

        self.api.inject(Fault.PROCESSING_FAILURE, "commentThreads", times=None, when=is_stuck)
        while not stuck:
            yield


def _until_paused(pause):
    while True:
        with suppress(OperationalError):  # SQLite is busy while it recovers from a kill.
            if QueueControl.current().fetch_pause == pause:
                return
        yield
