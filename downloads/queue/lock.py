from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import NamedTuple

from django.db import transaction

from downloads import clock
from downloads.models import QueueControl


class Queue(NamedTuple):
    control: QueueControl
    now: datetime


@contextmanager
def locked() -> Iterator[Queue]:
    """A transaction that has the queue to itself. One lock means no lock order to get wrong."""
    with transaction.atomic():
        control, _ = QueueControl.objects.select_for_update().get_or_create(pk=1)
        yield Queue(control, clock.now())


def peek() -> Queue:
    """The queue's state for display. It may change at any moment."""
    return Queue(QueueControl.current(), clock.now())
