from django import template

from downloads import queue

register = template.Library()


@register.simple_tag
def queue_overview() -> queue.Overview:
    return queue.Overview()
