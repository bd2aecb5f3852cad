"""The forms of a search, and of the file of the videos that are chosen."""

from dataclasses import replace
from datetime import datetime, tzinfo
from typing import Any, Self

from django import forms
from django.contrib.auth.models import User

from downloads import queue
from downloads.forms import ConditionsForm
from downloads.links import search_for
from downloads.models import DownloadTask, Purpose
from downloads.models.conditions import OPTIONS, SCOPE_OPTIONS, Conditions, Layout
from downloads.models.video_scope import PERIOD_OPTIONS, SEARCH_OPTIONS, VideoScope
from downloads.options import with_fields
from downloads.views.forms import is_any_set


@with_fields(*(OPTIONS[name] for name in ("format", "layout", "pseudonyms")))
class ChosenForm(ConditionsForm):
    """How the chosen videos' file is to be written. Nothing in it changes their cost."""

    @classmethod
    def of(cls, conditions: Conditions) -> Self:
        layout = conditions.layout if conditions.file_format.has_layouts else Layout.READING
        own = {"layout": layout, "pseudonyms": bool(conditions.pseudonyms_of)}
        return cls(initial={"format": conditions.format, **own})


@with_fields(OPTIONS["find"], *PERIOD_OPTIONS, *SEARCH_OPTIONS, *SCOPE_OPTIONS)
class FindForm(ConditionsForm):
    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.fields["find"].required = True
        self.fields["most_videos"].initial = VideoScope.most_videos

    @staticmethod
    def as_typed(scope: VideoScope, conditions: Conditions | None, zone: tzinfo) -> dict[str, Any]:
        values = {each.name: getattr(scope, each.key) for each in PERIOD_OPTIONS + SEARCH_OPTIONS}
        if conditions:
            values |= {"newest": conditions.newest, "since": conditions.since}
            values["no_replies"] = not conditions.replies
        return {
            name: value.astimezone(zone).date() if isinstance(value, datetime) else value
            for name, value in values.items()
            if value
        }

    def submit(self, user: User) -> DownloadTask:
        links = [search_for(self.cleaned_data["find"])]
        conditions = replace(self.applied_to(Conditions(), user.pk), layout=Layout.READING.value)
        scope = self.video_scope
        return queue.submit(
            user, links, conditions, video_scope=scope, purpose=Purpose.LIST
        ).download

    @property
    def main(self) -> list[forms.BoundField]:
        return [self[name] for name in ("published_after", "published_before", "most_videos")]

    @property
    def options(self) -> list[forms.BoundField]:
        return [each for each in self if each.name != "find" and each not in self.main]

    @property
    def has_options(self) -> bool:
        return is_any_set(self.options)
