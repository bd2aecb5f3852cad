"""Conditions in words, for pages and the About sheet."""

from django.utils.translation import gettext as _

from downloads.clock import with_zone
from downloads.models.conditions import Conditions, Order


def order(conditions: Conditions) -> str:
    return str(Order(conditions.order).label)


def limits(conditions: Conditions) -> list[str]:
    """Everything that keeps a comment out of the file."""
    filters, zone = conditions.filters, conditions.zone
    since, start, until = (
        moment and with_zone(moment, zone)
        for moment in (conditions.since, filters.start, filters.until)
    )
    phrases = [
        (conditions.newest, _("only the newest %(value)s threads")),
        (since, _("only threads since %(value)s")),
        (not conditions.replies, _("no replies")),
        (filters.search, _("text contains “%(value)s”")),
        (filters.author, _("author is %(value)s")),
        (start, _("from %(value)s")),
        (until, _("until %(value)s")),
        (filters.least_likes, _("at least %(value)s likes")),
        (filters.top_level_only, _("top-level comments only")),
        (filters.one_per_author, _("each author's first comment only")),
        (filters.without_uploader, _("without the uploader")),
    ]
    return [phrase % {"value": value} for value, phrase in phrases if value]
