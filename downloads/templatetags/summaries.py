from collections.abc import Mapping
from math import ceil
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from django import template
from django.contrib.staticfiles import finders
from django.utils.safestring import mark_safe

from downloads.search import lines
from downloads.summaries import comparing, over_time
from downloads.summaries.showing import Row, Shown, narrowed

register = template.Library()


@register.filter
def top(shown: Shown, count: int) -> list[Row]:
    return [each for each in shown.rows(0, count) if each.cells["comments"]]


@register.filter
def top_words(shown: Shown, count: int) -> list[Row]:
    """A word that only ever comes in one phrase would take that phrase's room twice."""
    rows = shown.rows(0, 3 * count)

    def is_covered(word: str, comments: int) -> bool:
        alike = (each.cells["value"] for each in rows if each.cells["comments"] == comments)
        return any(word in (e.split() if e.isascii() else e) for e in alike if e != word)

    return [e for e in rows if not is_covered(e.cells["value"], e.cells["comments"])][:count]


@register.filter
def peaks(timeline: Shown) -> list[Row]:
    return [each for each in timeline.rows() if each.example]


@register.simple_tag(takes_context=True)
def link_of(context: Mapping[str, Any], row: Row, query: str = "") -> str:
    """The page of the comments that a line counts, or of those among them that match a query."""
    params = narrowed(context["params"], row.filters)
    params = narrowed(params, {"line": lines.By.SEARCH.of(query)}) if query else params
    return f"{context['address']}?{urlencode(params)}#comments"


@register.filter
def percent_of(row: Row, shown: Shown) -> int:
    """It is rounded up, so that a single comment shows."""
    return ceil(100 * int(row.cells["comments"]) / max(shown.most, 1))


@register.filter
def bar_caption(shown: Shown) -> str:
    return over_time.caption(shown.table.lines[0])


@register.filter
def figures(row: Row, search: str) -> list[object]:
    return [row.cells[each] for each in comparing.column_names(search)]


@register.simple_tag
def stylesheets(*names: str) -> str:
    """Return the site's own styles as text, for a file that must need no other."""
    paths = (Path(str(finders.find(f"threadsheet/{name}"))) for name in names)
    return mark_safe("".join(each.read_text("utf-8") for each in paths))
