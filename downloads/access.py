"""Who may see and do what. Missing and forbidden both answer 404."""

from dataclasses import replace
from typing import Any

from django.contrib.auth.backends import BaseBackend
from django.contrib.auth.models import User
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext_noop

from downloads.comments.labelled import is_blind_to
from downloads.keys import Key
from downloads.models import DownloadTask, Watch
from downloads.models.conditions import Conditions
from project.admin import log

OPEN = "downloads.open_task"  # See its page, its comments and its file.
COPY = "downloads.copy_task"  # Make a file of one's own from its comments.
CONTROL = "downloads.control_task"  # Cancel and retry it.
VIEW_ALL, CHANGE_ALL = "downloads.view_downloadtask", "downloads.change_downloadtask"
CHANGE_WATCHES, REMOVE_WATCHES = "downloads.change_watch", "downloads.delete_watch"

# What the log says when staff use one of these on another person's download.
LOGGED_AS = {OPEN: gettext_noop("Opened"), COPY: gettext_noop("Asked for a copy")}


class OwnerBackend(BaseBackend):
    def has_perm(self, user_obj: Any, perm: str, obj: Any = None) -> bool:
        if perm not in (OPEN, COPY, CONTROL) or not (obj and user_obj.is_active):
            return False
        if obj.user_id == user_obj.pk:
            return True
        return may_view_all(user_obj) if perm == OPEN else _is_staff_who_may(user_obj, CHANGE_ALL)


def may_view_all(user: Any) -> bool:
    """As in the admin, staff who may change downloads may also view them."""
    return _is_staff_who_may(user, VIEW_ALL) or _is_staff_who_may(user, CHANGE_ALL)


def _is_staff_who_may(user: Any, permission: str) -> bool:
    return bool(user.is_staff and user.has_perm(permission))


def find(key: Key) -> DownloadTask:
    """This checks no access, so hand the download to an action, which does."""
    return get_object_or_404(DownloadTask.objects.with_key(key).select_related("video", "snapshot"))


def download_or_404(user: User, key: Key, permission: str = OPEN) -> DownloadTask:
    require(user, permission, download := find(key))
    return download


def require(user: User, permission: str, download: DownloadTask) -> None:
    """Every page and action passes here, so no use of staff's powers goes unlogged."""
    if permission != CONTROL and is_blind_to(user.pk, download):
        raise Http404
    if User(pk=user.pk, is_active=user.is_active).has_perm(permission, download):
        return  # Any member could.
    if not user.has_perm(permission, download):
        raise Http404
    if permission in LOGGED_AS:
        log.record_hourly(user, download, LOGGED_AS[permission], owner=download.user)


def require_watch(user: User, permission: str, watch: Watch) -> bool:
    """Admit the owner, and staff with the permission. Return whether the user is such staff."""
    if not (is_staff := _is_staff_who_may(user, permission)):
        own_or_404(user, watch.task)
    return is_staff


def own_or_404(user: User, download: DownloadTask) -> DownloadTask:
    """Only an owner may rename, share or delete. A permission would let superusers do so too."""
    if download.user_id != user.pk:
        raise Http404
    return download


def own_watch_or_404(user: User, pk: int) -> Watch:
    watch: Watch = get_object_or_404(Watch.objects.of(user.pk), pk=pk)
    return watch


def conditions_for(user: User, download: DownloadTask) -> Conditions | None:
    """A share opens its selection and no more, so only its owner can lift its filters.

    Nor can they if the filters are about other names than the page shows, or go by earlier mutes
    or labels.
    """
    if not (conditions := download.readable_conditions):
        return None
    can_be_retyped = conditions.with_typed_filters(conditions.filters.as_typed()) == conditions
    is_own = download.user_id == user.pk
    if not is_own:  # Their files are in their own zone and language.
        conditions = replace(conditions, named_time_zone="", named_language="")
    return conditions if is_own and can_be_retyped else conditions.with_filters_fixed()
