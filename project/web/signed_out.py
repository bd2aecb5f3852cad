"""Turns the signed-out away, so that signing in brings them back to the page that they were on."""

from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

from django.contrib import messages
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from django_htmx.http import HttpResponseClientRedirect

from project.web.browsers import is_for_fragment, page_above


class SignInRequired(LoginRequiredMiddleware):
    def handle_no_permission(  # type: ignore[override]
        self, request: HttpRequest, view_func: Callable[..., Any]
    ) -> HttpResponse:
        if request.method == "POST":
            messages.warning(request, _("You were signed out, so that was not done."))
        response = redirect_to_login(_page_of(request), self.get_login_url(view_func))
        return HttpResponseClientRedirect(response.url) if is_for_fragment(request) else response


def _page_of(request: HttpRequest) -> str:
    """Neither an action nor a fragment is a page to come back to."""
    if request.method != "POST" and not is_for_fragment(request):
        return request.get_full_path()
    referrer = request.headers.get("Referer", "")
    if url_has_allowed_host_and_scheme(referrer, request.get_host()):
        return urlsplit(referrer)._replace(scheme="", netloc="").geturl()
    return page_above(request)
