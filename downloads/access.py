"""Who may see and do what. Missing and forbidden both answer 404."""

from dataclasses import replace
from typing import Any, TypeVar

from django.contrib.auth.backends import BaseBackend
from django.contrib.auth.models import User
from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext_noop

from downloads.models import DownloadTask, Watch, Work
from downloads.models.conditions import Conditions
from project.admin import log

OPEN = "downloads.open_task"  # See its page, its comments and its file.
COPY = "downloads.copy_task"  # Make a file of one's own from its comments.
CONTROL = "downloads.control_task"  # Cancel and retry it.

# What the log says when staff use one of these on another person's download.
LOGGED_AS = {
    OPEN: gettext_noop("Opened"),
    COPY: gettext_noop("Asked for a copy"),
    CONTROL: gettext_noop("Asked to cancel or retry"),
}

W = TypeVar("W", bound=Work)


class OwnerBackend(BaseBackend):
    def has_perm(self, user_obj: Any, perm: str, obj: Any = None) -> bool:
        if perm not in (OPEN, COPY, CONTROL) or not isinstance(obj, Work) or not user_obj.is_active:
            return False
        if obj.user_id == user_obj.pk:
            return True
        return (may_view_all if perm == OPEN else _may_change_all)(user_obj, type(obj))


def may_view_all(user: Any, kind: type[Work]) -> bool:
    """As in the admin, staff who may change a kind of download may also view it."""
    return _is_staff_who_may(user, "view", kind) or _may_change_all(user, kind)


def _may_change_all(user: Any, kind: type[Work]) -> bool:
    return _is_staff_who_may(user, "change", kind)


def _is_staff_who_may(user: Any, action: str, kind: type[Work]) -> bool:
    return bool(user.is_staff and user.has_perm(f"downloads.{action}_{kind._meta.model_name}"))


def work_or_404(request: HttpRequest, kind: type[W], pk: int, permission: str = OPEN) -> W:
    """Every page and API call gets its download here, so no use of staff's powers goes unlogged."""
    works = kind._default_manager.all()
    if kind is DownloadTask:
        works = works.select_related("video", "snapshot")
    work = get_object_or_404(works, pk=pk)
    as_a_member = User(pk=request.user.pk, is_active=request.user.is_active)
    if not as_a_member.has_perm(permission, work):
        if not request.user.has_perm(permission, work):
            raise Http404
        log.record_hourly(request, work, LOGGED_AS[permission])
    return work


def conditions_for(request: HttpRequest, work: Work) -> Conditions | None:
    """A share opens its selection and no more, so only its owner can lift its filters.

    Nor can they if the filters are about other names than the page shows.
    """
    if not (conditions := work.readable_conditions):
        return None
    can_be_retyped = conditions.with_typed_filters(conditions.filters) == conditions
    is_own = work.user_id == request.user.pk
    if not is_own:  # Their files are in their own zone and language.
        conditions = replace(conditions, named_time_zone="", named_language="")
    return conditions if is_own and can_be_retyped else conditions.with_filters_fixed()


def visible_source(request: HttpRequest, work: Work) -> Work | None:
    return work.source if work.source and request.user.has_perm(OPEN, work.source) else None


def own_or_404(request: HttpRequest, kind: type[W], pk: int) -> W:
    """To rename, share or delete it. This is no permission, since superusers have them all."""
    return get_object_or_404(kind._default_manager, pk=pk, user=request.user.pk)


def own_watch_or_404(request: HttpRequest, pk: int) -> Watch:
    watch: Watch = get_object_or_404(Watch.objects.of(request.user.pk), pk=pk)
    return watch
