"""Conditions in words, for pages and the About sheet."""

from dataclasses import replace
from datetime import datetime

from django.utils.translation import gettext as _

from downloads.clock import with_zone
from downloads.comments.pseudonyms import Pseudonyms
from downloads.models.conditions import ANY_CHANGE, Change, Conditions, Filters, Layout, Order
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
        *(phrase for filters in stated_filters(conditions) for phrase in _phrases(filters)),
    ]
    return [
        phrase % {"value": with_zone(value, zone) if isinstance(value, datetime) else value}
        for value, phrase in phrases
        if value
    ]


def writing(conditions: Conditions) -> list[str]:
    """The format, and what else was chosen for the file."""
    phrases: list[Phrase] = [
        (True, conditions.format),
        (conditions.layout == Layout.READING, _("for reading")),
        (conditions.pseudonyms_of, _("pseudonyms")),
        (True, order(conditions)),
    ]
    return [phrase for value, phrase in phrases if value]


def stated_filters(conditions: Conditions) -> list[Filters]:
    """What may be said of its filters. Beside pseudonyms, that is no real name."""
    if not conditions.pseudonyms_of:
        return list(conditions.all_filters)
    hidden = Pseudonyms(conditions.pseudonyms_of).text
    return [
        replace(each, pseudonyms_of=None)
        if each.pseudonyms_of
        else replace(
            each,
            author=each.author and _("(a name that is withheld)"),
            query=hidden(each.query),
            search=hidden(each.search),
        )
        for each in conditions.all_filters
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
