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
from social.services import is_shareable

register = template.Library()


@register.filter
def profile_link(user: User) -> str:
    url = reverse("profile", args=[user.pk])
    return format_html('<a href="{}"><bdi>{}</bdi></a>', url, user.username)


@register.inclusion_tag("social/share_panel.html", takes_context=True)
def share_panel(context: RequestContext, download: DownloadTask) -> dict[str, Any]:
    """What the library adds to the page of a finished download, or of a watch."""
    viewer = person(context.request)
    may_share = download.user_id == viewer.pk and is_shareable(download)
    share = _open_share(viewer, task=download)
    video = videos.likes_of(viewer, download.video) if download.video else None
    return {
        "download": download,
        "video": video,
        "share": share,
        "batch_share": download.batch_id
        and _open_share(viewer, task=download.batch_id, task__user=viewer),
        "share_form": ShareForm(download) if may_share else None,
    }


def _open_share(viewer: User, **lookups: object) -> Share | None:
    """Most downloads have none, which is far quicker to ask than who may open it."""
    if not Share.objects.filter(**lookups).exists():
        return None
    return exports.shares(viewer).filter(**lookups).first()
