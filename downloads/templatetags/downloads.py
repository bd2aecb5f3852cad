from datetime import datetime

from django import template
from django.utils import timezone
from django.utils.html import format_html

from downloads.clock import with_zone
from downloads.exports import descriptions
from downloads.models import Work

register = template.Library()


@register.filter
def moment(value: datetime) -> str:
    """A time in the person's zone, which the page's footer names."""
    local = timezone.localtime(value)
    return format_html(
        '<time datetime="{}">{}</time>', local.isoformat(), f"{local:%Y-%m-%d %H:%M}"
    )


@register.filter
def moment_with_zone(value: datetime) -> str:
    return with_zone(value)


@register.filter
def described(work: Work) -> list[str]:
    """The conditions, in a few words each."""
    if not (conditions := work.valid_conditions):
        return []
    return [conditions.format, descriptions.order(conditions), *descriptions.limits(conditions)]


@register.filter
def any_unfinished(works: list[Work]) -> bool:
    return any(work.is_unfinished for work in works)
