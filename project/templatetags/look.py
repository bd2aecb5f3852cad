"""The small pieces that pages share: icons, avatars, folds and links that know where they lead."""

from collections.abc import Iterable
from zlib import crc32

from django import template
from django.forms import BoundField
from django.template import RequestContext
from django.templatetags.static import static
from django.urls import reverse
from django.utils.html import format_html

register = template.Library()


@register.simple_tag
def icon(name: str) -> str:
    sprite = static("threadsheet/icons.svg")
    return format_html(
        '<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>', sprite, name
    )


@register.simple_tag
def avatar(name: str) -> str:
    """Draw an initial on a colour. The real picture would be a request to a third party."""
    initial = next(filter(str.isalnum, name), "")
    mark = '<span class="avatar" style="--hue: {}" data-initial="{}" aria-hidden="true"></span>'
    return format_html(mark, crc32(name.encode()) % 360, initial.upper())


@register.simple_tag
def open_if_filled(fields: Iterable[BoundField]) -> str:
    """Open the `<details>` around these fields if any is filled, as `forms.js` also does."""
    # An upload has data, but no value.
    return "open" if any(each.errors or each.value() or each.data for each in fields) else ""


@register.simple_tag(takes_context=True)
def link_to(context: RequestContext, route: str, *args: object, within: str = "") -> str:
    """Return a link's attributes. It is current on its own page, and under the paths `within`."""
    url, path = reverse(route, args=args), context.request.path
    if url == path:
        return format_html('href="{}" aria-current="page"', url)
    is_above = path.startswith(tuple(within.split()))
    return format_html('href="{}" aria-current="true"' if is_above else 'href="{}"', url)
