"""What a person can do with a download or a watch. Pages, the API and the admin only translate.

Each action checks the person's access, raises `Refused` if it cannot be done, and logs staff.
"""

from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import Any

from django.contrib.admin.models import DELETION
from django.contrib.auth.models import User
from django.utils.translation import gettext_noop

from downloads import access, own_downloads, queue
from downloads.comments import labelled
from downloads.comments.selection import Selection
from downloads.exports.writing import require_writable
from downloads.models import DownloadTask, Purpose, Sender, Watch
from downloads.models.conditions import Conditions
from downloads.models.excerpt import WHOLE, Part
from downloads.models.watch import PausedBy
from downloads.refusals import Refusal, Refused
from project.admin import log

Tasks = list[DownloadTask]


def cancel(user: User, *tasks: DownloadTask) -> Tasks:
    return _control(user, tasks, queue.cancel, gettext_noop("Cancelled"))


def retry(user: User, *tasks: DownloadTask, browser_language: str | None = None) -> Tasks:
    """Several tasks must be under one batch. Only their owner's browser sets a file's language."""
    is_own = tasks[0].user_id == user.pk
    action = partial(queue.retry, browser_language=browser_language if is_own else None)
    return _control(user, tasks, action, gettext_noop("Retried"))


def expire(user: User, *tasks: DownloadTask) -> Tasks:
    """Only the admin offers expiry, so it is staff's doing even for a download of their own."""
    return _control(user, tasks, queue.expire, gettext_noop("Expired"), as_staff=True)


def _control(
    user: User,
    tasks: Sequence[DownloadTask],
    action: Callable[..., Tasks],
    done: str,
    *,
    as_staff: bool = False,
) -> Tasks:
    """The tasks are one person's. Return those that have changed."""
    owner = tasks[0].user
    assert all(each.user_id == owner.pk for each in tasks)
    access.require(user, access.CONTROL, tasks[0])
    changed = action(*tasks, by_staff=as_staff or owner != user)
    if user.is_staff:
        log.record(user, changed, done, owner=owner)
    return changed


def delete(user: User, download: DownloadTask) -> None:
    access.own_or_404(user, download)
    if download.is_check:
        remove_watch(user, download.watch)
    else:
        queue.delete(download)


def rename(user: User, download: DownloadTask, name: str) -> None:
    """An export is renamed by itself. A fetch names its row, so all that had its name follow.

    Shared ones do not, since others would then read a name that was meant for a private one.
    """
    access.own_or_404(user, download)
    private = own_downloads.with_links_of(download).filter(share=None)
    same = private if download.purpose == Purpose.FETCH else []
    keys = [download.pk, *(each.pk for each in same if each.name == download.name)]
    DownloadTask.objects.filter(pk__in=keys).update(label=name)


def refresh(user: User, download: DownloadTask, **options: Any) -> DownloadTask:
    return queue.refresh(access.own_or_404(user, download), **options).download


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
    conditions = labelled.for_a_file(conditions, user.pk)
    require_writable(Selection.of(download, conditions).part(part))
    return queue.submit_file(user, download, conditions, part, sender=sender)


def tick(
    user: User, listing: DownloadTask, on: Collection[str] = (), off: Collection[str] = ()
) -> None:
    queue.tick(access.own_or_404(user, listing), on, off)


def fetch_chosen(
    user: User, listing: DownloadTask, conditions: Conditions, **choice: Any
) -> DownloadTask:
    return queue.fetch_chosen(access.own_or_404(user, listing), conditions, **choice).download


def watch(user: User, download: DownloadTask, every: str) -> queue.Added:
    if access.own_or_404(user, download).lists_only:
        raise Refused(Refusal.ONLY_A_LIST)
    like = download.readable_conditions
    return queue.add_watch(user, download.sources, every, like=like, **download.to_repeat)


def check(user: User, watch: Watch) -> None:
    """A check that is asked for twice, as from a second tab, runs once."""
    if not access.own_or_404(user, watch.task).is_unfinished:
        queue.check_now(watch)


def pause_watch(user: User, watch: Watch) -> bool:
    """Return whether anything has changed, as `resume_watch` does."""
    access.require_watch(user, access.CHANGE_WATCHES, watch)
    by = PausedBy.OWNER if watch.task.user_id == user.pk else PausedBy.STAFF
    return _logged(user, watch, gettext_noop("Paused"), queue.pause_watch(watch, by))


def resume_watch(user: User, watch: Watch) -> bool:
    is_staff = access.require_watch(user, access.CHANGE_WATCHES, watch)
    by = PausedBy.STAFF if is_staff else PausedBy.OWNER
    return _logged(user, watch, gettext_noop("Resumed"), queue.resume_watch(watch, by))


def change_watch(user: User, watch: Watch, **settings: Any) -> None:
    access.own_or_404(user, watch.task)
    Watch.objects.filter(pk=watch.pk).update(**settings)
    has_changed = any(getattr(watch, name) != value for name, value in settings.items())
    _logged(user, watch, gettext_noop("Changed"), has_changed)


def remove_watch(user: User, watch: Watch) -> None:
    is_staff = access.require_watch(user, access.REMOVE_WATCHES, watch)
    if watch.paused_by == PausedBy.STAFF and not is_staff:  # Its owner could then add it again.
        raise Refused(Refusal.PAUSED_BY_STAFF)
    owner = watch.task.user
    if queue.delete(watch.task) and user.is_staff:
        log.record(user, [watch], gettext_noop("Removed"), owner=owner, flag=DELETION)


def _logged(user: User, watch: Watch, done: str, has_changed: bool) -> bool:
    if has_changed and user.is_staff:
        log.record(user, [watch], done, owner=watch.task.user)
    return has_changed
