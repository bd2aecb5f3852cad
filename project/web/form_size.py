"""Refuses a form that is past Django's limit, or would take many times its size in memory."""

from collections.abc import Callable
from http import HTTPStatus
from typing import Any

from django.conf import settings
from django.core.exceptions import RequestDataTooBig
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.utils.deprecation import MiddlewareMixin
from django.views import defaults

from project.web.browsers import is_for_fragment

MEGABYTES = 1
CHARACTERS = MEGABYTES * 2**20
LINK_BOX = "links"


class FormSize(MiddlewareMixin):
    def process_view(
        self, request: HttpRequest, view: Callable[..., Any], *arguments: Any
    ) -> HttpResponse | None:
        is_api = request.resolver_match and request.resolver_match.namespace == "api"
        if request.method != "POST" or is_api or not _is_too_large(request):
            return None
        if is_for_fragment(request):  # The page sends the link box while it is being filled in.
            return HttpResponse(status=HTTPStatus.NO_CONTENT)
        return too_large(MEGABYTES)


def _is_too_large(request: HttpRequest) -> bool:
    """Python takes over 200 bytes to decode each escape, and a page may repeat any field."""
    is_escaped = request.content_type == "application/x-www-form-urlencoded"
    if is_escaped and len(request.body) // 4 + 3 * request.body.count(b"%") > CHARACTERS:
        return True
    fields = (values for name, values in request.POST.lists() if name != LINK_BOX)
    return sum(len(value) for values in fields for value in values) > CHARACTERS


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    """Django refuses an oversized form before any view sees it, so no form can name the cause."""
    if not isinstance(exception, RequestDataTooBig):
        return defaults.bad_request(request, exception)
    return too_large(settings.DATA_UPLOAD_MAX_MEMORY_SIZE // 2**20)


def too_large(megabytes: int) -> HttpResponse:
    return HttpResponse(render_to_string("413.html", {"size": megabytes}), status=413)
