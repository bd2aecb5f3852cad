"""Lets a rerun of a command go on with what an earlier run left undelivered."""

from contextlib import suppress

from django.db.models import Q

from downloads import clock, queue, reasons
from downloads.models import DownloadTask, Status
from downloads.models.task import RETRYABLE
from downloads.refusals import Refused
from downloads.terminal.arguments import Request


class Rejoined:
    """The download that answers a command stays awaited until `delivered` is called."""

    def __init__(self, request: Request) -> None:
        earlier = _undelivered(request)
        self.download, self.is_rerun = earlier or submit_for_later(request), bool(earlier)
        self.was_retried = not self.download.is_unfinished and _has_temporary_failures(
            self.download
        )
        if self.was_retried:
            with suppress(Refused):
                queue.retry(self.download)
        if self.download.reason == reasons.Reason.SEARCHES_ENDED:  # A refused search costs nothing.
            queue.end_waits(self.download, reasons.Reason.SEARCHES_ENDED)

    def delivered(self) -> None:
        """A batch with temporary failures is kept for one more run, unless it is a refresh."""
        may_be_kept = not (self.was_retried or self.download.refresh)
        _mark(self.download, awaited=may_be_kept and _has_temporary_failures(self.download))


def submit_for_later(request: Request) -> DownloadTask:
    links, conditions = request.found.links, request.conditions
    with queue.locked():
        download = queue.submit(request.user, links, conditions, **request.options).download
        _mark(download, awaited=True, no_wait=request.no_wait)
        return download


def _mark(download: DownloadTask, **flags: bool) -> None:
    DownloadTask.objects.filter(pk=download.pk).update(**flags)


def _undelivered(request: Request) -> DownloadTask | None:
    """Prefer a download in the command's format, and none older than one already delivered."""
    asked = queue.draft(request.user, request.found.links, request.conditions, **request.options)
    same = queue.same_comments(asked, ~Q(status__in=RETRYABLE))
    found = [each for each in same if _answers(each, asked)]
    own = [each for each in found if each.conditions == request.conditions]
    had = (each for each in own if not (each.awaited or each.is_unfinished))
    newest_had = max(filter(None, (each.comments_up_to for each in had)), default=None)
    for each in (*own, *found):
        is_older = newest_had and each.comments_up_to and each.comments_up_to <= newest_had
        if each.awaited and not is_older and _is_still_wanted(each):
            return each
    return None


def _is_still_wanted(download: DownloadTask) -> bool:
    """Long after an interruption, the same command asks for today's comments."""
    return (
        download.is_unfinished
        or download.no_wait
        or not queue.was_idle_too_long(download, clock.now())
    )


def _answers(earlier: DownloadTask, asked: DownloadTask) -> bool:
    """A refresh goes on only with a refresh, and only --quick takes carried replies."""
    conditions = earlier.valid_conditions
    if not conditions or conditions.scope != asked.conditions.scope:
        return False
    if earlier.quick > asked.quick or asked.refresh > earlier.refresh:
        return False
    is_list = earlier.lists_only and not earlier.has_expired
    has_result = earlier.status == Status.SUCCESS and (earlier.has_file or is_list)
    return earlier.lost_links == asked.lost_links and (earlier.is_unfinished or has_result)


def _has_temporary_failures(batch: DownloadTask) -> bool:
    """A search that was cut has been paid for so far, and goes on from there."""
    if any(each.window for each in batch.searches.values()) and batch.lists_to_read_again:
        return True
    return batch.tasks.filter(status__in=RETRYABLE).exclude(reason__in=reasons.LASTING).exists()
