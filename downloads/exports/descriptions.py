"""Conditions in words, for pages and the About sheet."""

from dataclasses import replace
from datetime import tzinfo
from typing import Any

from django.utils.translation import gettext as _

from downloads.comments.pseudonyms import is_private
from downloads.models import DownloadTask
from downloads.models.conditions import (
    FILTERS,
    OPTIONS,
    SCOPE_OPTIONS,
    TYPED_FILTERS,
    Conditions,
    Filters,
    Order,
)
from downloads.models.video_scope import LIST_OPTIONS, VIDEO_OPTIONS
from downloads.options import Option
from downloads.options.stored import Stored

# These say the most about a file, so they are named before the other filters.
LEADING = ["changes", "changed_after", "query"]
BY_KEY = {each.key: each for each in FILTERS}
FILTERS_AS_NAMED = [BY_KEY[key] for key in dict.fromkeys([*LEADING, *BY_KEY])]


def order(conditions: Conditions) -> str:
    return str(Order(conditions.order).label)


def limits(conditions: Conditions, *, for_owner: bool = False) -> list[str]:
    """Everything that keeps a comment out of the file."""
    phrases = _phrases(conditions, SCOPE_OPTIONS, conditions.zone)
    for filters in stated_filters(conditions, for_owner=for_owner):
        if filters.erased:
            phrases.append(_("a search or an author that was erased when it expired"))
        phrases += _phrases(filters, FILTERS_AS_NAMED, conditions.zone)
    return phrases


def video_limits(download: DownloadTask, zone: tzinfo, *, with_search: bool = True) -> list[str]:
    """Everything that keeps a video of its lists out."""
    return _phrases(download.video_scope, VIDEO_OPTIONS if with_search else LIST_OPTIONS, zone)


def writing(conditions: Conditions) -> list[str]:
    """The format, and what else was chosen for the file."""
    options = [OPTIONS[name] for name in ("layout", "summaries", "video_columns", "per_coder")]
    labels = [str(OPTIONS["label_columns"].phrase)] * bool(conditions.label_columns)
    layout = _phrases(conditions, options, conditions.zone)
    return [conditions.format, *labels, *layout, *naming(conditions), order(conditions)]


def naming(conditions: Conditions) -> list[str]:
    return [str(OPTIONS["pseudonyms"].phrase)] if conditions.pseudonyms_of else []


def stated_filters(conditions: Conditions, *, for_owner: bool = False) -> list[Filters]:
    """The filters, without any text that the reader may not see, such as someone else's search."""
    stated = (
        without_typed_text(each)
        if is_private(each, conditions) and not (for_owner and each is conditions.filters)
        else each
        for each in conditions.all_filters
    )
    return [replace(each.as_typed(), pseudonyms_of=None) for each in stated]


def without_typed_text(filters: Filters) -> Filters:
    hidden: dict[str, Any] = {
        key: _("(withheld)") for key in TYPED_FILTERS if getattr(filters, key)
    }
    return replace(filters, **hidden)


def _phrases(record: Stored, options: list[Option], zone: tzinfo) -> list[str]:
    said = (each.describe(getattr(record, each.key), zone) for each in options if each.key)
    return list(filter(None, said))
