"""Who may set the real site up: a browser on this machine, or one that has the terminal's code.

Signing in to the demo counts for nothing here.
"""

import re
from hashlib import sha256

from django.conf import settings
from django.core.cache import cache
from django.http import HttpRequest, HttpResponse
from django.utils.crypto import constant_time_compare, get_random_string

from project.web.local import is_from_this_machine

LETTERS = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"  # None that look alike. Twelve are too many to guess.
COOKIE = "operator"  # The session would end with a sign-out from the demo.


def new_code() -> str:
    return "-".join(get_random_string(4, LETTERS) for _ in range(3))


def this_run() -> str:
    """Marks what a browser may do, so that it ends with the command that printed the code."""
    return _digest(settings.SETUP_CODE)


def is_operator(request: HttpRequest) -> bool:
    # A site with a public address has a proxy, and some proxies leave no sign on a request.
    is_local = is_from_this_machine(request) and not settings.SITE_URL
    return is_local or request.get_signed_cookie(COOKIE, default=None) == this_run()


def use_code(request: HttpRequest, code: str) -> bool:
    """The code works for one browser, however often that sends it."""
    if not constant_time_compare(_digest(code), this_run()):
        return False
    browser = _digest(request.META["CSRF_COOKIE"])
    return bool(cache.get_or_set(f"set-up:{this_run()}", browser, timeout=None) == browser)


def admitted(response: HttpResponse) -> HttpResponse:
    secure = settings.SESSION_COOKIE_SECURE
    response.set_signed_cookie(COOKIE, this_run(), secure=secure, httponly=True, samesite="Lax")
    return response


def _digest(code: str) -> str:
    return sha256(re.sub(r"[\W_]", "", code).upper().encode()).hexdigest()
