"""The values that the header of a download's page needs, whatever kind of download it is."""

from typing import Any

from django.http import HttpRequest

from downloads import queue
from downloads.access import CONTROL, may_view_all
from downloads.models import DownloadTask
from downloads.views.forms import NameForm


def facts(request: HttpRequest, download: DownloadTask) -> dict[str, Any]:
    return {
        "download": download,
        "progress": queue.progress_of(download),
        "is_own": download.user_id == request.user.pk,
        "may_see_errors": may_view_all(request.user),
        "name_form": NameForm(initial={"name": download.label}),
    }


def controls(request: HttpRequest, download: DownloadTask) -> dict[str, Any]:
    """A watch has controls of its own in place of these."""
    may_control = request.user.has_perm(CONTROL, download)
    return {
        "may_cancel": may_control and download.is_unfinished,
        "may_retry": may_control and queue.may_retry(download),
    }
