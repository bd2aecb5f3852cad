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

register = template.Library()


@register.filter
def profile_link(user: User) -> str:
    url = reverse("profile", args=[user.pk])
    return format_html('<a href="{}"><bdi>{}</bdi></a>', url, user.username)


@register.inclusion_tag("social/task_panel.html", takes_context=True)
def task_panel(context: RequestContext, task: DownloadTask) -> dict[str, Any]:
    """What the library adds to the page of a finished task."""
    viewer = person(context.request)
    may_share = task.user_id == viewer.pk and task.has_file
    share = exports.shares(viewer).filter(task=task).first()
    audience = share.audience if share else ShareForm.PRIVATE
    return {
        "task": task,
        "video": videos.card(viewer, task.video.youtube_id),
        "share": share,
        "share_form": ShareForm(initial={"audience": audience}) if may_share else None,
    }
