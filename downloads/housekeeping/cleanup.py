import logging
from contextlib import suppress
from datetime import datetime, timedelta

from django.contrib.sessions.models import Session
from django.core.files.storage import FileSystemStorage, Storage, default_storage
from django.db.models import QuerySet
from django.utils import timezone
from django_q.models import OrmQ
from django_q.models import Task as JobRecord

from downloads import queue
from downloads.comments import labelled
from downloads.exports.writing import write_again
from downloads.labels import codebooks
from downloads.models import DownloadTask, KeptAnswers, OutdatedFile, QuotaUse, Status
from downloads.slices.publish import STORAGE_FOLDER, drafts_folder, name_prefix
from project.chunks import VALUES_PER_QUERY
from project.files import discard
from project.jobs.exclusive import exclusive
from project.models import Invitation

logger = logging.getLogger(__name__)

JOB_RECORD_AGE = timedelta(days=7)
QUOTA_RECORD_AGE = timedelta(days=90)


@exclusive
def cleanup_files(*, dry_run: bool = False) -> dict[str, int]:
    """Remove what nothing needs, and return how many of each kind that was."""
    now = timezone.now()
    records = {
        "job records": JobRecord.objects.filter(stopped__lt=now - JOB_RECORD_AGE),
        "jobs that no worker took": OrmQ.objects.filter(lock__lt=now - JOB_RECORD_AGE),
        "quota records": QuotaUse.objects.filter(day__lt=(now - QUOTA_RECORD_AGE).date()),
        "expired sign-ins": Session.objects.filter(expire_date__lt=now),
        "expired invitations": Invitation.objects.filter(expires_at__lt=now),
        "answers of label filters": _unused_answers(now),
    }
    counts = remove_stray_files(dry_run=dry_run)
    for kind, rows in records.items():
        counts[kind] = rows.count() if dry_run else rows.delete()[0]
    if not dry_run:
        _replace_outdated_files()
        codebooks.remove_abandoned()
    return counts


def _unused_answers(now: datetime) -> QuerySet[KeptAnswers]:
    """Answers are kept a moment before their download is, so the newest are left alone."""
    conditions = filter(None, (each.readable_conditions for each in labelled.with_kept_answers()))
    used = {filters.kept_answers for each in conditions for filters in each.all_filters}
    old = KeptAnswers.objects.filter(asked_at__lt=now - timedelta(days=1))
    unused = set(old.values_list("pk", flat=True)) - used
    return old.filter(pk__in=list(unused)[:VALUES_PER_QUERY])


def _replace_outdated_files() -> None:
    for task in DownloadTask.objects.with_file().filter(
        file__in=OutdatedFile.objects.values("name")
    ):
        try:
            if task.valid_conditions:
                write_again(task)
        except (OSError, DownloadTask.DoesNotExist) as error:
            logger.warning("Could not write the file of %s again: %s", task, error)


def remove_stray_files(*, dry_run: bool = False) -> dict[str, int]:
    places = {
        "orphaned files": (default_storage, STORAGE_FOLDER),
        "temporary files": (FileSystemStorage(drafts_folder().parent), drafts_folder().name),
    }
    return {kind: _sweep(*place, dry_run=dry_run) for kind, place in places.items()}


def _sweep(storage: Storage, folder: str, *, dry_run: bool) -> int:
    unused = _unused(storage, folder)
    return len(unused) if dry_run else sum(discard(storage, name) for name in unused)


def _unused(storage: Storage, folder: str) -> list[str]:
    """A file is written, leased and then published, so the three are read in that order."""
    names: list[str] = []
    with suppress(FileNotFoundError):
        names = storage.listdir(folder)[1]
    with queue.locked() as state:
        leased = list(DownloadTask.objects.filter(lease_until__gt=state.now))
    being_written = tuple(name_prefix(task) for task in leased if task.status != Status.EXPIRED)
    published = set(DownloadTask.objects.values_list("file", flat=True))
    paths = [f"{folder}/{name}" for name in names if not name.startswith(being_written)]
    return [path for path in paths if path not in published]
