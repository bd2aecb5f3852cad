from collections.abc import Iterable, Mapping
from typing import Any

from django import template

from downloads.comments.listing import Entry
from downloads.comments.section import UNDO, Section
from downloads.exports import samples
from downloads.labels import marking, strips, subjects
from downloads.labels.strips import Strip
from downloads.models import Comment, Label
from downloads.search import lines
from downloads.summaries.showing import narrowed
from project.paging import places

register = template.Library()


@register.simple_tag
def strips_of(section: Section, *shown: Comment | Iterable[Comment | Entry]) -> dict[int, Strip]:
    """Read the labels of all of a page's comments at once."""
    items = (e for each in shown for e in (each if isinstance(each, Iterable) else [each]))
    comments = (e for each in items for e in (each.comments if isinstance(each, Entry) else [each]))
    return strips.under(comments, section.memberships, section.codebook, settles=section.settles)


@register.filter
def strip_in(comment: Comment, found: Mapping[int, Strip]) -> Strip | None:
    return found.get(comment.pk) if found else None


@register.filter
def just_labelled(section: Section) -> list[marking.Bulk]:
    code = places(section.data.get(UNDO, ""), 1)
    return marking.bulks(section.memberships, section.codebook, *code) if code else []


@register.filter
def labelled_but_gone(section: Section) -> int:
    """While comments arrive, the page is drawn again and again, so this waits for their end."""
    selection = None if section.is_arriving else section.with_muted
    return subjects.count_gone(selection, section.memberships) if selection else 0


@register.filter
def with_label(params: Mapping[str, Any], label: Label) -> dict[str, Any]:
    return narrowed(params, {"line": lines.By.LABEL.of(label.title)})


register.filter("drawn_in_words", samples.in_words)
