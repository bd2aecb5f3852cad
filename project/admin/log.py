"""The page of staff actions. Entries are stored in English, and translated as they are read."""

import re
from collections.abc import Iterable
from datetime import timedelta
from typing import Any

from django.apps import apps
from django.contrib import admin
from django.contrib.admin.models import CHANGE, LogEntry
from django.contrib.auth.models import User
from django.contrib.contenttypes.models import ContentType
from django.db.models import Model
from django.http import HttpRequest
from django.utils import timezone, translation
from django.utils.html import format_html
from django.utils.text import capfirst
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from project.admin.authors import author_of
from project.admin.lists import RecordsAdmin

apps.get_app_config("admin").verbose_name = _("Log")
LogEntry._meta.verbose_name = _("staff action")
LogEntry._meta.verbose_name_plural = _("staff actions")

# An entry's `object_repr` ends with this and a name, if the thing was someone's.
OWNED_BY = " · "


def record(
    user: User, objects: Iterable[Model], what: str, *, owner: object = None, flag: int = CHANGE
) -> None:
    """Log `what`, an untranslated message of the catalogue, for each object."""
    with translation.override(None):
        LogEntry.objects.bulk_create(
            LogEntry(
                user=user,
                content_type=ContentType.objects.get_for_model(each),
                object_id=str(each.pk),
                object_repr=(f"{each}{OWNED_BY}{owner}" if owner else str(each))[:200],
                action_flag=flag,
                change_message=what,
            )
            for each in objects
        )


def record_hourly(user: User, target: Model, what: str, *, owner: User) -> None:
    """Log it unless the last hour has the same entry, since an open page asks every few seconds."""
    now = timezone.now()
    same = LogEntry.objects.filter(
        user=user,
        content_type=ContentType.objects.get_for_model(target),
        object_id=str(target.pk),
        change_message=what,
        action_time__range=(now - timedelta(hours=1), now),
    )
    if not same.exists():
        record(user, [target], what, owner=owner)


@admin.register(LogEntry)
class LogAdmin(RecordsAdmin):
    list_display = ["when", "who", "what", "target", "whose"]
    list_display_links = None
    list_filter = ["action_flag", ("content_type", admin.RelatedOnlyFieldListFilter)]
    list_select_related = ()
    fields = ["when", "who", "what", "target", "whose"]
    search_fields = ["user__username", "object_repr"]
    search_help_text = _("Search by who did it, whose thing it was, or its name or number.")

    def has_delete_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False

    def get_queryset(self, request: HttpRequest) -> Any:
        return super().get_queryset(request).prefetch_related("user", "content_type")

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> Any:
        title = {"title": capfirst(self.opts.verbose_name_plural)}
        return super().changelist_view(request, title | (extra_context or {}))

    @admin.display(description=_("when"), ordering="pk")
    def when(self, entry: LogEntry) -> str:
        return f"{timezone.localtime(entry.action_time):%Y-%m-%d %H:%M:%S}"

    @admin.display(description=_("who"))
    def who(self, entry: LogEntry) -> str:
        return author_of(entry)

    @admin.display(description=_("did what"))
    def what(self, entry: LogEntry) -> str:
        if not entry.change_message:
            return entry.get_action_flag_display()
        return gettext(entry.get_change_message())

    @admin.display(description=_("to what"))
    def target(self, entry: LogEntry) -> str:
        name, url = _name_of_target(entry), entry.get_admin_url()
        if url and not entry.is_deletion():
            return format_html('<a href="{}">{}</a>', url, name)
        return name

    @admin.display(description=_("whose"))
    def whose(self, entry: LogEntry) -> str:
        return entry.object_repr.partition(OWNED_BY)[2]


def _name_of_target(entry: LogEntry) -> str:
    """Most targets are stored as their kind in English and their number, as in "batch 3"."""
    name = entry.object_repr.partition(OWNED_BY)[0]
    if numbered := re.fullmatch(r"([a-z]+) ([0-9]+)", name):
        return f"{capfirst(gettext(numbered[1]))} {numbered[2]}"
    if not (model := entry.content_type and entry.content_type.model_class()):
        return name
    english = model._meta.verbose_name_raw
    return capfirst(gettext(english)) + ("" if name == english else f": {name}")
