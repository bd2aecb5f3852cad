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
from social.cache.outage import CacheDown, breaker
from social.models import Control

logger = logging.getLogger(__name__)

DELAY_SECONDS = 1
# A write that touches more keys than this invalidates everything instead.
MOST_KEYS = 500


def invalidate(keys: Iterable[str]) -> None:
    """Call it inside the write's transaction, so that the job commits or rolls back with it."""
    names = list(islice(keys, MOST_KEYS + 1))
    if len(names) > MOST_KEYS:
        names = [EVERYTHING]
    if names:
        _enqueue(names)
        delete_at_commit(names)


def delete_at_commit(keys: list[str]) -> None:
    transaction.on_commit(lambda: _delete_first(keys), robust=True)


def delete_again(keys: object = None, *unexpected: object) -> None:
    """The job. Once a delete has failed, the first job to get through invalidates everything."""
    if unexpected or not _is_key_list(keys):
        logger.error("Dropped a malformed cache job: %.200r", (keys, *unexpected))
    elif breaker.is_resting and keys != [EVERYTHING]:
        _retry_later()
    else:
        _delete_second(keys)


def _is_key_list(keys: object) -> TypeGuard[list[str]]:
    return isinstance(keys, list) and bool(keys) and all(isinstance(key, str) for key in keys)


def _delete_first(keys: list[str]) -> None:
    """Tried even while the breaker rests: other processes may be reading from the cache."""
    try:
        store.delete(keys)
    except CacheDown:
        store.note_lost_delete()
        _retry_later()


def _delete_second(keys: list[str]) -> None:
    after_failure = Control.objects.exclude(cache_retry_at=None).exists()
    try:
        store.delete([*keys, EVERYTHING] if after_failure else keys)
    except CacheDown:
        _retry_later()
    else:
        if after_failure:
            Control.objects.update(cache_retry_at=None)


def _retry_later() -> None:
    """All failed deletes share one retry, so an outage builds no backlog."""
    if _retry_is_coming():
        return
    with Control.locked():
        if not _retry_is_coming():
            Control.objects.update(cache_retry_at=clock.now() + timedelta(seconds=DELAY_SECONDS))
            _enqueue([EVERYTHING])


def _retry_is_coming() -> bool:
    """A retry that is already due does not count: it may have run before this failure."""
    return Control.objects.filter(cache_retry_at__gt=clock.now()).exists()


def _enqueue(keys: list[str]) -> None:
    job = f"{__name__}.delete_again"
    jobs.enqueue(job, keys, priority=jobs.Priority.CRITICAL, delay=DELAY_SECONDS)
