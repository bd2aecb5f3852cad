"""What `export` says."""

from django.conf import settings
from django.core.management import CommandError

from downloads.clock import with_zone
from downloads.links import Found
from downloads.models import Batch, DownloadTask, Status, Work
from downloads.queue.holds import Cause, Hold
from downloads.reasons import Reason, explain
from downloads.terminal import BAD_INPUT, FAILED


def refusals(found: Found) -> list[str]:
    return [f"Left out {refusal.text}: {refusal.message}" for refusal in found.refused]


def video_troubles(work: Work) -> list[str]:
    if not isinstance(work, Batch):
        return []
    lists = [f"{address}: {explain(reason)}" for address, reason in work.unread_lists]
    tasks = work.tasks_in_order().exclude(reason="")
    return lists + [f"{task.video.youtube_id}: {task.explanation}" for task in tasks]


def written(work: Work, place: str) -> str:
    kind = "made-up comments" if settings.DEMO else "comments"
    moment = work.comments_up_to if isinstance(work, Batch | DownloadTask) else None
    up_to = f", up to {with_zone(moment)}," if moment else ""
    return f"Wrote {work.row_count:,} {kind}{up_to} to {place}"


def partial(work: Work, hold: Hold | None) -> str:
    return f"The file is partial. {_rerun(hold) if hold else work.explanation}"


def nothing_yet(hold: Hold) -> CommandError:
    message = f"Nothing is fetched yet, so the existing file was left alone. {_rerun(hold)}"
    return CommandError(message, returncode=FAILED)


def stopped(hold: Hold) -> CommandError:
    words = [hold.message, hold.error and f"({hold.error})", hold.fix, "The task stays queued."]
    status = BAD_INPUT if hold.cause == Cause.KEY else FAILED
    return CommandError(" ".join(filter(None, words)), returncode=status)


def failed(work: Work) -> CommandError:
    words = [work.explanation or f"The task was {work.get_status_display().lower()}."]
    if work.status == Status.FAILED and work.last_error:
        words.append(f"({work.last_error})")
    if isinstance(work, DownloadTask) and work.has_comments and work.reason != Reason.DISK_FULL:
        words.append(f"To go on from there, run `queue retry {work.pk}` and then this again.")
    return CommandError(" ".join(words), returncode=FAILED)


def _rerun(hold: Hold) -> str:
    return f"{hold.message} Run the same command then to continue. {hold.fix}".rstrip()
