"""A slice's use of the API: its connection, its limits and its bill."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Self, TypeVar

from django.conf import settings
from django.db.models import F

from downloads import clock, queue
from downloads.models import Snapshot
from downloads.queue import Lease, State
from downloads.youtube import proxies
from downloads.youtube.background import in_background, wait_for
from downloads.youtube.client import Client
from downloads.youtube.errors import SearchesEnded
from downloads.youtube.records import SearchPage
from project import api_key

# These two bound how far one person's slices can get into the reserve.
UNITS_TO_FINISH_PAGES = 30
UNBILLED_UNITS = 60  # Of all slots together.
SEARCHES_PER_TURN = 5  # Or whoever came first would take all of the day's in one slice.

T = TypeVar("T")


def proxy_for(credentials: api_key.Credentials) -> proxies.Proxy | None:
    """Each client asks anew, since people switch the system's proxy on and off."""
    return proxies.in_force(settings.YOUTUBE_API_URL, credentials.proxy, settings.HTTPS_PROXY)


def connect(credentials: api_key.Credentials | None = None) -> Client:
    credentials = credentials or api_key.current()
    return Client(
        settings.YOUTUBE_API_URL,
        credentials.key,
        proxy=proxy_for(credentials),
        retry_waits=settings.YOUTUBE_RETRY_WAITS,
    )


class ApiUse:
    def __init__(self, lease: Lease) -> None:
        self.lease = lease
        self.client = connect()
        self._billed: Counter[int | None] = Counter()  # By snapshot.
        self._searches_billed = 0
        self._must_wait = False
        self._for_watch = lease.task.is_for_watch
        self._renew_budget(clock.now())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exc_info: object) -> None:
        self.client.close()
        if self._unbilled or self.client.searches > self._searches_billed:
            with queue.locked() as state:
                if self.lease.is_held(state.now):
                    self._bill(state)

    def should_wind_up(self) -> bool:
        has_had_turn = self.lease.should_wind_up() or self.client.searches >= SEARCHES_PER_TURN
        return has_had_turn or self._must_wait or self._unbilled >= self._allowance

    def check(self) -> None:
        """Call this while waiting. It raises if the slice must stop, and renews the budget."""
        self.lease.check()
        if self._unbilled >= self._credit / 2:
            with self.checkpoint():
                pass

    def call(self, request: Callable[..., T], *arguments: object) -> T:
        """Make a request that a cancel need not wait for."""
        future = in_background(request, *arguments)
        wait_for([future], self.check)
        return future.result()

    def search(self, *arguments: object) -> SearchPage:
        """Ask for a page of a search, unless the rest of today's searches is kept for others."""
        if not queue.may_search(self.lease.task, clock.now()):
            raise SearchesEnded
        return self.call(self.client.search_page, *arguments)

    @contextmanager
    def checkpoint(self) -> Iterator[State]:
        """Open a fenced transaction that also records the units spent so far."""
        with self.lease.fenced() as state:
            yield state
            units, searches = self._bill(state)
        self._billed = self._billed + units  # Other threads read it.
        self._searches_billed += searches
        is_paused = state.control.paused_by_staff or bool(queue.fetch_pause(state))
        self._must_wait = is_paused or (self._for_watch and queue.is_anyone_waiting(state))
        self._renew_budget(state.now)

    @property
    def _unbilled(self) -> int:
        return self.client.units - self._billed.total()

    def _renew_budget(self, now: datetime) -> None:
        """Other slices cannot see what this one has not billed, so it gets only a little credit."""
        self._allowance = queue.allowance(self.lease.task.user_id, now, for_watch=self._for_watch)
        share = max(UNBILLED_UNITS // settings.QUEUE_CONCURRENCY, 1)
        self._credit = share if math.isfinite(self._allowance) else math.inf
        # The watches' share is a firm cap.
        left = self._allowance + (0 if self._for_watch else UNITS_TO_FINISH_PAGES)
        limit = self._billed.total() + min(left, self._credit)
        self.client.budget.allow(limit, final=left <= self._credit)

    def _bill(self, state: State) -> tuple[Counter[int | None], int]:
        due = self.client.budget.spent_by_payer() - self._billed
        task, searches = self.lease.task, self.client.searches - self._searches_billed
        queue.record_units(task.user_id, due.total(), state.now, task)
        queue.record_searches(task, searches, state.now)
        by_amount = defaultdict(list)
        for snapshot_id in filter(None, due):
            by_amount[due[snapshot_id]].append(snapshot_id)
        for units, ids in by_amount.items():
            Snapshot.objects.filter(pk__in=ids).update(units=F("units") + units)
        return due, searches
