"""What a person can do with a download or a watch. Pages, the API and the admin only translate.

Each action checks the person's access, raises `Refused` if it cannot be done, and logs staff.
"""

from django.contrib.auth.models import User
from django.utils.translation import gettext_noop

from downloads import access, queue
from downloads.models import DownloadTask, Sender, Watch
from downloads.models.conditions import Conditions
from downloads.models.excerpt import WHOLE, Part
from project.admin import log


def cancel(user: User, task: DownloadTask) -> None:
    access.require(user, access.CONTROL, task)
    queue.cancel(task)
    _log_staff(user, task, gettext_noop("Cancelled"))


def retry(user: User, task: DownloadTask, *, browser_language: str | None = None) -> None:
    access.require(user, access.CONTROL, task)
    queue.retry(task, browser_language=browser_language if task.user_id == user.pk else None)
    _log_staff(user, task, gettext_noop("Retried"))


def expire(user: User, task: DownloadTask) -> None:
    access.require(user, access.CONTROL, task)
    queue.expire(task, by_staff=True)
    _log_staff(user, task, gettext_noop("Expired"))


def delete(user: User, download: DownloadTask) -> None:
    queue.delete(access.own_or_404(user, download))


def refresh(
    user: User,
    download: DownloadTask,
    *,
    quick: bool = False,
    sender: Sender = Sender.PAGE,
    browser_language: str | None = None,
) -> DownloadTask:
    access.own_or_404(user, download)
    return queue.refresh(
        download, quick=quick, sender=sender, browser_language=browser_language
    ).download


def export(
    user: User,
    download: DownloadTask,
    conditions: Conditions,
    part: Part = WHOLE,
    *,
    sender: Sender = Sender.PAGE,
) -> DownloadTask:
    """`conditions` are those that `access.conditions_for` gave, narrowed as the person chose."""
    access.require(user, access.COPY, download)
    return queue.submit_file(user, download, conditions, part, sender=sender)


def watch(user: User, download: DownloadTask, every: str) -> queue.Added:
    access.own_or_404(user, download)
    return queue.add_watch(
        user,
        download.sources,
        every,
        like=download.readable_conditions,
        left_out=download.links_left_out,
        newest_videos=download.newest_videos,
        label=download.label,
    )


def check(user: User, watch: Watch) -> None:
    """Asked for twice, as from a second tab, it is one check."""
    if not access.own_or_404(user, watch.task).is_unfinished:
        queue.check_now(watch)


def _log_staff(user: User, task: DownloadTask, done: str) -> None:
    if user.is_staff:
        log.record(user, [task], done)
