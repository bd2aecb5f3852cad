"""Lets a rerun of `export` go on with what an earlier run left undelivered."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from downloads import queue, reasons
from downloads.links import Kind
from downloads.models import Batch, DownloadTask, Status, Work
from downloads.models.work import RETRYABLE
from downloads.refusals import Refused
from downloads.terminal.request import Request


class Rejoined:
    """The task or batch that answers a request. It is awaited until `delivered` is called."""

    work: Work

    def __init__(self, request: Request) -> None:
        earlier = next(iter(_undelivered(request)), None)
        self.was_retried = self.is_update = False
        if not earlier:
            self.work, self.is_update = submit_for_later(request)
        elif earlier.is_unfinished:
            self.work = earlier
            queue.change_layout(earlier, request.conditions)
        else:
            self.work = earlier
            self._retry_once()

    def delivered(self) -> None:
        """A batch with failures that may pass is kept for one more run. A refresh asks anew."""
        may_be_kept = not (self.was_retried or self.work.refresh)
        _mark(self.work, awaited=may_be_kept and _deserves_another_try(self.work))

    def _retry_once(self) -> None:
        if _deserves_another_try(self.work):
            with suppress(Refused):
                queue.retry(self.work, keep_zone=True)  # It may come from --time-zone.
            self.was_retried = True


def submit_for_later(request: Request) -> queue.Receipt:
    """A rerun collects it, and never an older result of the same command in its place."""
    receipt = request.submit()
    for older in _undelivered(replace(request, fresh=False)):
        _mark(older, awaited=False)
    _mark(receipt.work, awaited=True)
    return receipt


def _mark(work: Work, *, awaited: bool) -> None:
    type(work)._default_manager.filter(pk=work.pk).update(awaited=awaited)


def _undelivered(request: Request) -> list[Work]:
    """The newest first."""
    found: Iterable[Work]
    links, awaited = request.found.links, {"user": request.user, "awaited": True}
    if [link.kind for link in links] == [Kind.VIDEO]:
        found = DownloadTask.objects.filter(**awaited, video__youtube_id=links[0].value).order_by(
            "-pk"
        )
    else:
        fingerprint = queue.fingerprint(links, request.conditions, request.newest_videos)
        found = Batch.objects.filter(**awaited, fingerprint=fingerprint).order_by("-pk")
    return [each for each in found if _answers(each, request)]


def _answers(work: Work, request: Request) -> bool:
    """A run with --fresh goes on only with work that was itself begun fresh."""
    earlier = work.valid_conditions
    if not earlier or earlier.scope != request.conditions.scope or request.fresh > work.fresh:
        return False
    if request.refresh != work.refresh or not queue.shows_same(work, request.conditions):
        return False
    return work.is_unfinished or work.has_file or _failed_to_write(work)


def _deserves_another_try(work: Work) -> bool:
    if not isinstance(work, Batch):
        return _failed_to_write(work)
    failed = work.tasks.filter(status__in=RETRYABLE).exclude(reason__in=reasons.LASTING)
    return _failed_to_write(work) or failed.exists()


def _failed_to_write(work: Work) -> bool:
    return work.status == Status.FAILED and work.reason == reasons.Reason.DISK_FULL
