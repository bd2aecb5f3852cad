"""Lets a rerun of `export` go on with what an earlier run left undelivered."""

from contextlib import suppress

from django.db.models import QuerySet

from downloads import clock, queue, reasons
from downloads.models import Batch, DownloadTask, Status, Work
from downloads.models.work import RETRYABLE
from downloads.refusals import Refused
from downloads.terminal.request import Request


class Rejoined:
    """The task or batch that answers a request. It is awaited until `delivered` is called."""

    def __init__(self, request: Request) -> None:
        earlier = _undelivered(request)
        self.work, self.is_rerun = earlier or submit_for_later(request), bool(earlier)
        self.was_retried = not self.work.is_unfinished and _deserves_another_try(self.work)
        if self.was_retried:
            with suppress(Refused):
                queue.retry(self.work)

    def delivered(self) -> None:
        """A batch with failures that may pass is kept for one more run. A refresh asks anew."""
        may_be_kept = not (self.was_retried or self.work.refresh)
        _mark(self.work, awaited=may_be_kept and _deserves_another_try(self.work))


def submit_for_later(request: Request) -> Work:
    with queue.locked():
        same = (each for each in _answering(request) if each.conditions == request.conditions)
        work = next((each for each in same if each.awaited and each.is_unfinished), None)
        _mark(queued := work or request.submit(), awaited=True, no_wait=request.no_wait)
        return queued


def _mark(work: Work, **flags: bool) -> None:
    type(work)._default_manager.filter(pk=work.pk).update(**flags)


def _undelivered(request: Request) -> Work | None:
    """The command's own before one in another format, and never one older than what it has had."""
    found = sorted(_answering(request), key=lambda each: each.conditions != request.conditions)
    own = (each for each in found if each.conditions == request.conditions)
    had = (each for each in own if not (each.awaited or each.is_unfinished or each.stored_only))
    newest_had = max(filter(None, (each.comments_up_to for each in had)), default=None)
    for work in found:
        is_older = newest_had and work.comments_up_to and work.comments_up_to <= newest_had
        if work.awaited and not is_older and _is_still_wanted(work):
            return work
    return None


def _is_still_wanted(work: Work) -> bool:
    """Long after an interruption, the same command asks for today's comments."""
    return work.is_unfinished or work.no_wait or not queue.has_rested(work, clock.now())


def _answering(request: Request) -> list[DownloadTask | Batch]:
    """The account's requests for the same comments, the newest first."""
    found: QuerySet[DownloadTask] | QuerySet[Batch]
    links = request.found.links
    if queue.is_for_one_video(links, request.found.refused):
        singles = DownloadTask.objects.filter(video__youtube_id=links[0].value, entries=None)
        found = singles.select_related("snapshot")
    else:
        fingerprint = queue.fingerprint(links, request.conditions, request.newest_videos)
        found = Batch.objects.filter(fingerprint=fingerprint)
    own = found.filter(user=request.user, for_watch=False).exclude(status=Status.EXPIRED)
    return [each for each in own.order_by("-pk") if _answers(each, request)]


def _answers(work: Work, request: Request) -> bool:
    """A refresh goes on only with a refresh, and only --quick takes carried replies."""
    earlier = work.valid_conditions
    if not earlier or earlier.scope != request.conditions.scope or work.quick > request.quick:
        return False
    if request.refresh > work.refresh or not queue.shows_same(work, request.conditions):
        return False
    if work.lost_links != queue.lost_links(request.found.refused):
        return False
    has_result = work.status == Status.SUCCESS and work.has_file
    return work.is_unfinished or has_result or _failed_to_write(work)


def _deserves_another_try(work: Work) -> bool:
    if not isinstance(work, Batch):
        return _failed_to_write(work)
    failed = work.tasks.filter(status__in=RETRYABLE).exclude(reason__in=reasons.LASTING)
    return _failed_to_write(work) or failed.exists()


def _failed_to_write(work: Work) -> bool:
    return work.status == Status.FAILED and work.reason == reasons.Reason.DISK_FULL
