"""Delayed double delete: once at commit, and once more from a job."""

import logging
from collections.abc import Iterable
from datetime import timedelta
from itertools import islice
from typing import TypeGuard

from django.db import transaction

from downloads import clock
from project import jobs
from social.cache import store
from social.cache.keys import EVERYTHING
from social.cache.store import CacheDown, breaker
from social.models import Control

logger = logging.getLogger(__name__)

DELAY_SECONDS = 1
# A write that touches more keys than this invalidates everything instead.
MOST_KEYS = 500


def invalidate(keys: Iterable[str]) -> None:
    """Call this inside the write's transaction, so that the job commits or rolls back with it."""
    names = list(islice(keys, MOST_KEYS + 1))
    if len(names) > MOST_KEYS:
        names = [EVERYTHING]
    if names:
        _enqueue("delete_again", names)
        delete_at_commit(names)


def delete_at_commit(keys: list[str]) -> None:
    transaction.on_commit(lambda: _delete_first(keys), robust=True)


def delete_again(keys: object = None, *unexpected: object) -> None:
    """Every write queues this job, which deletes its keys a second time."""
    if unexpected or not _is_key_list(keys):
        logger.error("Dropped a malformed cache job: %.200r", (keys, *unexpected))
    elif breaker.is_open or not _delete_second(keys):
        _retry_later()


def retry(due: object = None) -> None:
    """All failed deletes share this one job, so that an outage builds no backlog."""
    if not _delete_second([EVERYTHING]):
        _retry_later(running=due)


def _is_key_list(keys: object) -> TypeGuard[list[str]]:
    return isinstance(keys, list) and bool(keys) and all(isinstance(key, str) for key in keys)


def _delete_first(keys: list[str]) -> None:
    """The delete is tried even in an outage, since other processes may still reach the cache."""
    try:
        store.delete(keys)
    except CacheDown:
        store.note_lost_delete()
        _retry_later()


def _delete_second(keys: list[str]) -> bool:
    """After a failure, the first job to get through does the retry's work, wherever that waits."""
    after_failure = Control.objects.exclude(cache_retry_at=None).exists()
    try:
        store.delete([*keys, EVERYTHING] if after_failure else keys)
    except CacheDown:
        return False
    if after_failure:
        Control.objects.update(cache_retry_at=None)
    return True


def _retry_later(running: object = None) -> None:
    if _retry_is_coming(running):
        return
    with Control.locked():
        if not _retry_is_coming(running):
            due = clock.now() + timedelta(seconds=DELAY_SECONDS)
            Control.objects.update(cache_retry_at=due)
            _enqueue("retry", due.isoformat())


def _retry_is_coming(running: object) -> bool:
    """A retry that is due may have run already. Nor does the running retry count as coming."""
    due = Control.objects.values_list("cache_retry_at", flat=True).first()
    return bool(due and due > clock.now() and due.isoformat() != running)


def _enqueue(job: str, argument: object) -> None:
    priority = jobs.Priority.CRITICAL
    jobs.enqueue(f"{__name__}.{job}", argument, priority=priority, delay=DELAY_SECONDS)
