"""Conditions in words, for pages and the About sheet."""

from dataclasses import replace
from datetime import datetime

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from downloads.clock import with_zone
from downloads.comments.pseudonyms import is_private
from downloads.models.conditions import ANY_CHANGE, Change, Conditions, Filters, Layout, Order
from downloads.search.query import unquoted

Phrase = tuple[object, str]  # It is said if it has a value.


def order(conditions: Conditions) -> str:
    return str(Order(conditions.order).label)


def limits(conditions: Conditions, *, for_owner: bool = False) -> list[str]:
    """Everything that keeps a comment out of the file."""
    stated = stated_filters(conditions, for_owner=for_owner)
    zone = conditions.zone
    newest = ngettext(
        "only the newest %(value)s thread",
        "only the newest %(value)s threads",
        conditions.newest or 0,
    )
    phrases: list[Phrase] = [
        (conditions.newest, newest),
        (conditions.since, _("only threads since %(value)s")),
        (not conditions.replies, _("no replies")),
        *(phrase for filters in stated for phrase in _phrases(filters)),
    ]
    return [
        phrase % {"value": with_zone(value, zone) if isinstance(value, datetime) else value}
        for value, phrase in phrases
        if value
    ]


def writing(conditions: Conditions) -> list[str]:
    """The format, and what else was chosen for the file."""
    layout = [_("for reading")] if conditions.layout == Layout.READING else []
    return [conditions.format, *layout, *naming(conditions), order(conditions)]


def naming(conditions: Conditions) -> list[str]:
    return [_("pseudonyms")] if conditions.pseudonyms_of else []


def stated_filters(conditions: Conditions, *, for_owner: bool = False) -> list[Filters]:
    """What may be said of its filters. Fixed ones may have been typed by someone else."""
    return [
        _without_typed_text(each)
        if is_private(each, conditions) and not (for_owner and each is conditions.filters)
        else replace(each, pseudonyms_of=None)
        for each in conditions.all_filters
    ]


def _without_typed_text(filters: Filters) -> Filters:
    withheld = _("(withheld)")
    return replace(
        filters,
        author=filters.author and withheld,
        query=filters.query and withheld,
        pseudonyms_of=None,
    )


def _phrases(filters: Filters) -> list[Phrase]:
    whole_name = unquoted(filters.author)
    likes = ngettext(
        "at least %(value)s like", "at least %(value)s likes", filters.least_likes or 0
    )
    return [
        (filters.changes == ANY_CHANGE, _("changes only")),
        (filters.changes == Change.NEW, _("new comments only")),
        (filters.changes == Change.EDITED, _("edited comments only")),
        (filters.changes == Change.REMOVED, _("removed comments only")),
        (filters.changed_after, _("found after %(value)s")),
        (filters.query, _("text matches %(value)s")),
        (whole_name, _("author is %(value)s")),
        (whole_name is None and filters.author, _("author matches %(value)s")),
        (filters.erased, _("a search or an author that was erased when it expired")),
        (filters.start, _("from %(value)s")),
        (filters.until, _("until %(value)s")),
        (filters.least_likes, likes),
        (filters.top_level_only, _("top-level comments only")),
        (filters.one_per_author, _("each author's first comment only")),
        (filters.without_uploader, _("without the uploader")),
        (filters.unanswered, _("threads that the uploader has not answered")),
        (filters.questions, _("questions only")),
    ]
