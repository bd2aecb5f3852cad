"""django-q2's ORM broker, with what it lacks: priorities, delays and a fast poller."""

import logging
import random
import time
from datetime import timedelta
from enum import StrEnum
from uuid import uuid4

from django.conf import settings
from django.db import Error, close_old_connections, connection
from django.db.models import QuerySet
from django.utils import timezone
from django_q.brokers.orm import ORM
from django_q.conf import Conf
from django_q.models import OrmQ
from django_q.signing import SignedPackage

from project.server import shutdown

logger = logging.getLogger(__name__)

POLL_SECONDS = 5

Message = tuple[int | None, str]


class Priority(StrEnum):
    CRITICAL = "critical"
    DEFAULT = "default"
    LOW = "low"


WEIGHTS = {Priority.CRITICAL: 6, Priority.DEFAULT: 3, Priority.LOW: 1}


class Broker(ORM):  # type: ignore[misc]
    delay = 0.0
    next_tick = 0.0

    def __init__(self, list_key: str | None = None, delay: float = 0) -> None:
        super().__init__(list_key)
        self.delay = delay

    @staticmethod
    def get_connection(list_key: str | None = None) -> QuerySet[OrmQ]:
        """django-q2's method connects, so no cluster could start while the database is down."""
        if connection.autocommit:  # A transaction must keep its connection.
            close_old_connections()
        return QuerySet(OrmQ)

    def enqueue(self, task: str) -> int:
        # To the stock broker, `lock` already means "not before".
        due = timezone.now() + timedelta(seconds=self.delay)
        return int(self.get_connection().create(key=self.list_key, payload=task, lock=due).pk)

    def dequeue(self) -> list[Message]:
        try:
            messages = [] if shutdown.requested() else self._tick() or self._draw()
        except Error as error:
            logger.warning("Waiting for the database: %s", error)
            connection.close()
            time.sleep(1)
            return []
        if not messages:
            time.sleep(Conf.POLL)
        return messages

    def _tick(self) -> list[Message]:
        """The poller's job skips the table, so each cluster runs its own and none pile up."""
        if time.monotonic() < self.next_tick:
            return []
        self.next_tick = time.monotonic() + POLL_SECONDS
        job = {
            "id": uuid4().hex,
            "name": "tick",
            "func": settings.POLLER,
            "args": (),
            "kwargs": {},
            "started": timezone.now(),
        }
        return [(None, SignedPackage.dumps(job))]

    def _draw(self) -> list[Message]:
        due = self.get_connection().filter(key__in=WEIGHTS, lock__lte=timezone.now())
        priorities = list(due.values_list("key", flat=True).distinct())
        if not priorities:
            return []
        [priority] = random.choices(priorities, [WEIGHTS[each] for each in priorities])
        for job in due.filter(key=priority).order_by("pk")[:5]:
            # Another cluster may take the job between the read and this write.
            if due.filter(pk=job.pk).update(lock=self.timeout(job)):
                return [(job.pk, job.payload)]
        return []
