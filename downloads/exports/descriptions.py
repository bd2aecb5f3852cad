"""Conditions in words, for pages and the About sheet."""

from datetime import datetime

from django.utils.translation import gettext as _

from downloads.clock import with_zone
from downloads.models.conditions import ANY_CHANGE, Change, Conditions, Filters, Order
from downloads.search.query import unquoted

Phrase = tuple[object, str]  # It is said if it has a value.


def order(conditions: Conditions) -> str:
    return str(Order(conditions.order).label)


def limits(conditions: Conditions) -> list[str]:
    """Everything that keeps a comment out of the file."""
    zone = conditions.zone
    phrases: list[Phrase] = [
        (conditions.newest, _("only the newest %(value)s threads")),
        (conditions.since, _("only threads since %(value)s")),
        (not conditions.replies, _("no replies")),
        *(phrase for filters in conditions.all_filters for phrase in _phrases(filters)),
    ]
    return [
        phrase % {"value": with_zone(value, zone) if isinstance(value, datetime) else value}
        for value, phrase in phrases
        if value
    ]


def _phrases(filters: Filters) -> list[Phrase]:
    whole_name = unquoted(filters.author)
    return [
        (filters.changes == ANY_CHANGE, _("changes only")),
        (filters.changes == Change.NEW, _("new comments only")),
        (filters.changes == Change.EDITED, _("edited comments only")),
        (filters.changes == Change.REMOVED, _("removed comments only")),
        (filters.changed_after, _("found after %(value)s")),
        (filters.search, _("text contains “%(value)s”")),
        (filters.query, _("text matches %(value)s")),
        (whole_name, _("author is %(value)s")),
        (whole_name is None and filters.author, _("author matches %(value)s")),
        (filters.start, _("from %(value)s")),
        (filters.until, _("until %(value)s")),
        (filters.least_likes, _("at least %(value)s likes")),
        (filters.top_level_only, _("top-level comments only")),
        (filters.one_per_author, _("each author's first comment only")),
        (filters.without_uploader, _("without the uploader")),
        (filters.unanswered, _("threads that the uploader has not answered")),
        (filters.questions, _("questions only")),
    ]
