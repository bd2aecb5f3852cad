"""Turns the signed-out away, so that signing in brings them back to the page that they were on."""

from collections.abc import Callable
from typing import Any
from urllib.parse import urlencode, urlsplit

from django.contrib import messages
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _

from project.web.browsers import is_for_fragment, page_above

# Encoded once more, it still fits the 8 kB that proxies allow an address.
LONGEST_REFILL = 3000


class SignInRequired(LoginRequiredMiddleware):
    def handle_no_permission(  # type: ignore[override]
        self, request: HttpRequest, view_func: Callable[..., Any]
    ) -> HttpResponse:
        if request.method == "POST":
            messages.warning(request, _("You were signed out, so that was not done."))
        return redirect_to_login(_way_back(request), self.get_login_url(view_func))


def _way_back(request: HttpRequest) -> str:
    """Return a page to come back to, which an action, a fragment or a file is not."""
    if request.method == "POST" or is_for_fragment(request):
        return _refilled_link_box(request) or _referring_page(request) or page_above(request)
    is_file = request.path.endswith("/file/")
    return (is_file and _referring_page(request)) or request.get_full_path()


def _refilled_link_box(request: HttpRequest) -> str:
    links = request.POST.get("links", "")[:LONGEST_REFILL]  # Any more is too long all the same.
    address = f"{reverse('home')}?{urlencode({'links': links})}"
    return address if links and len(address) <= LONGEST_REFILL else ""


def _referring_page(request: HttpRequest) -> str:
    referrer = request.headers.get("Referer", "")
    is_ours = url_has_allowed_host_and_scheme(referrer, request.get_host())
    return urlsplit(referrer)._replace(scheme="", netloc="").geturl() if is_ours else ""
