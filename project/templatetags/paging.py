from typing import Any
from urllib.parse import urlencode

from django import template

from project.paging import Page, Params

register = template.Library()


@register.inclusion_tag("includes/pager.html")
def pager(
    page: Page[Any], path: str, params: Params | None = None, fragment: str = "", name: str = ""
) -> dict[str, str | None]:
    """Link to the pages around this one. `params` are those that all of the pages share.

    A second pager on one page needs a `name`, which goes into its ids.
    """

    def address(place: Params) -> str:
        query = urlencode({**(params or {}), **place})
        return f"{path}{'?' * bool(query)}{query}{fragment}"

    return {
        "name": name,
        "first": None if page.is_first else address({}),
        "previous": address(page.previous) if page.previous else None,
        "next": address(page.next) if page.next else None,
    }
