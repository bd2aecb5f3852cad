"""Lets a POST that is sent again, because its answer was lost, find the download that it made."""

from collections.abc import Callable
from datetime import datetime, timedelta
from hashlib import sha256

from django.http import HttpRequest

from downloads import queue
from downloads.api.errors import Problem
from downloads.models import Batch, Submission, Work
from downloads.refusals import Refused

WITH_A_KEY = timedelta(hours=24)
# Without a key, only time tells a repeat from a wish for newer comments.
WITHOUT_A_KEY = timedelta(minutes=10)


def once(
    request: HttpRequest, key: str, asked: str, submit: Callable[[], Work], *, source: object = ""
) -> Work:
    """Under the queue's lock, so a repeat that overtakes the first is one too.

    Without a key, it is no repeat once its `source` has changed.
    """
    own = Submission.objects.filter(user=request.user.pk)
    digest = _hash(f"{request.get_full_path()} {asked} {'' if key else source}")
    marks = {"key": key and _hash(key), "digest": digest}
    with queue.locked() as state:
        own.filter(made_at__lte=state.now - WITH_A_KEY).delete()
        earlier = (own.filter(key=marks["key"]) if key else own.filter(**marks)).last()
        if earlier and earlier.digest != digest:
            raise Refused(Problem.KEY_REUSED)
        if earlier and (key or _is_recent(earlier, state.now)):
            return earlier.work
        work = submit()
        made = {"batch" if isinstance(work, Batch) else "task": work}
        own.create(user_id=work.user_id, made_at=state.now, **marks, **made)
        return work


def _is_recent(earlier: Submission, now: datetime) -> bool:
    work = earlier.work
    return work.is_unfinished or (now - earlier.made_at < WITHOUT_A_KEY and not work.is_retryable)


def _hash(text: str) -> str:
    return sha256(text.encode()).hexdigest()
