"""Conditions in words, for pages and the About sheet."""

from dataclasses import replace
from datetime import datetime

from django.utils.translation import gettext as _

from downloads.clock import with_zone
from downloads.comments.pseudonyms import may_name_someone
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
    layout = [_("for reading")] if conditions.layout == Layout.READING else []
    return [conditions.format, *layout, *naming(conditions), order(conditions)]


def naming(conditions: Conditions) -> list[str]:
    return [_("pseudonyms")] if conditions.pseudonyms_of else []


def stated_filters(conditions: Conditions) -> list[Filters]:
    """What may be said of its filters. Beside pseudonyms, that is no real name."""
    return [
        _without_names(each)
        if conditions.pseudonyms_of and not each.pseudonyms_of
        else replace(each, pseudonyms_of=None)
        for each in conditions.all_filters
    ]


def _without_names(filters: Filters) -> Filters:
    withheld = _("(a name that is withheld)")
    return replace(
        filters,
        author=filters.author and withheld,
        query=withheld if may_name_someone(filters.query) else filters.query,
        search=withheld if may_name_someone(filters.search) else filters.search,
    )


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
