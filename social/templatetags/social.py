from typing import Any

from django import template
from django.contrib.auth.models import User
from django.template import RequestContext
from django.urls import reverse
from django.utils.html import format_html

from downloads.models import DownloadTask
from project.accounts.people import person
from social.forms import ShareForm
from social.lists import exports, videos
from social.models import Share

register = template.Library()


@register.filter
def profile_link(user: User) -> str:
    url = reverse("profile", args=[user.pk])
    return format_html('<a href="{}"><bdi>{}</bdi></a>', url, user.username)


@register.simple_tag(takes_context=True)
def link_to(context: RequestContext, route: str, *args: object) -> str:
    """The attributes of a tab's link."""
    url = reverse(route, args=args)
    is_current = url == context.request.path
    return format_html('href="{}" aria-current="page"' if is_current else 'href="{}"', url)


@register.inclusion_tag("social/task_panel.html", takes_context=True)
def task_panel(context: RequestContext, task: DownloadTask) -> dict[str, Any]:
    """What the library adds to the page of a finished task."""
    viewer = person(context.request)
    is_owner = task.user_id == viewer.pk
    return {
        "task": task,
        "video": videos.card(viewer, task.video.youtube_id),
        "share_form": _share_form(task) if is_owner and task.has_file else None,
        "share": None if is_owner else exports.shares(viewer).filter(task=task).first(),
    }


def _share_form(task: DownloadTask) -> ShareForm:
    share = Share.objects.filter(task=task).first()
    return ShareForm(initial={"audience": share.audience if share else ShareForm.PRIVATE})
