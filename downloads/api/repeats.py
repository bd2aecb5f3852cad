"""Lets a POST that is sent again, because its answer was lost, find the download that it made."""

from collections.abc import Callable
from datetime import timedelta
from hashlib import sha256

from django.http import HttpRequest

from downloads import queue
from downloads.api.errors import Problem
from downloads.models import Batch, Submission, Work
from downloads.refusals import Refused

WITH_A_KEY = timedelta(hours=24)
# Without a key, only time tells a repeat from a wish for newer comments.
WITHOUT_A_KEY = timedelta(minutes=10)


def once(request: HttpRequest, key: str, asked: str, submit: Callable[[], Work]) -> Work:
    """Under the queue's lock, so a repeat that overtakes the first is one too."""
    own = Submission.objects.filter(user=request.user.pk)
    marks = {"key": key and _hash(key), "digest": _hash(f"{request.get_full_path()} {asked}")}
    with queue.locked() as state:
        own.filter(made_at__lte=state.now - WITH_A_KEY).delete()
        if key:
            earlier = own.filter(key=marks["key"]).first()
        else:
            earlier = own.filter(**marks, made_at__gt=state.now - WITHOUT_A_KEY).last()
        if earlier and earlier.digest != marks["digest"]:
            raise Refused(Problem.KEY_REUSED)
        made = earlier and (earlier.task or earlier.batch)
        if made and (key or not made.is_retryable):
            return made
        work = submit()
        result = {"batch" if isinstance(work, Batch) else "task": work}
        own.filter(key="", **result).delete()  # This request may have changed what they asked.
        own.create(user_id=work.user_id, made_at=state.now, **marks, **result)
        return work


def _hash(text: str) -> str:
    return sha256(text.encode()).hexdigest()
