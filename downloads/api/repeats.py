"""The header Idempotency-Key. Without it, `downloads.queue.repeats` recognises a repeat."""

from collections.abc import Callable
from datetime import timedelta
from hashlib import sha256

from django.http import HttpRequest

from downloads import queue
from downloads.api.errors import Problem
from downloads.models import DownloadTask, Sender, Submission
from downloads.refusals import Refused

KEPT_FOR = timedelta(hours=24)


def once(
    request: HttpRequest, key: str, asked: str, submit: Callable[[Sender], DownloadTask]
) -> DownloadTask:
    """The key is read under the queue's lock, so a repeat that overtakes the first is caught."""
    if not key:
        return submit(Sender.API)
    digest = _hash(f"{request.get_full_path()} {asked} ")
    with queue.locked() as state:
        Submission.objects.filter(made_at__lte=state.now - KEPT_FOR).delete()
        earlier = Submission.objects.filter(task__user=request.user.pk, key=_hash(key)).last()
        if earlier and earlier.digest != digest:
            raise Refused(Problem.KEY_REUSED)
        if earlier:
            return earlier.task
        download = submit(Sender.API_WITH_KEY)
        Submission.objects.create(task=download, key=_hash(key), digest=digest, made_at=state.now)
        return download


def _hash(text: str) -> str:
    return sha256(text.encode()).hexdigest()
