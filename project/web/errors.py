"""Error pages that say more than their status."""

from django.conf import settings
from django.core.exceptions import RequestDataTooBig
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.views import defaults


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    """Django refuses an oversized form before any view sees it, so no form can name the cause."""
    if not isinstance(exception, RequestDataTooBig):
        return defaults.bad_request(request, exception)
    return too_large(settings.DATA_UPLOAD_MAX_MEMORY_SIZE // 2**20)


def too_large(megabytes: int) -> HttpResponse:
    return HttpResponse(render_to_string("413.html", {"size": megabytes}), status=413)
