"""Who may set the real site up: the one browser that has brought the terminal's code.

Being on this machine counts for nothing, since its other accounts are too, and so is a proxy's
visitor. Nor does signing in to the demo.
"""

import re
from hashlib import sha256

from django.conf import settings
from django.core.cache import cache
from django.http import HttpRequest, HttpResponse
from django.utils.crypto import constant_time_compare, get_random_string

LETTERS = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"  # None that look alike. Twelve are too many to guess.
COOKIE = "operator"  # The session would end with a sign-out from the demo.
LINK_PATH = "/setup/link/"  # To look it up, the supervisor would have to load every view.


def new_code() -> str:
    return "-".join(get_random_string(4, LETTERS) for _ in range(3))


def link(local_url: str) -> str:
    """Return the link that opens the demo, and lets that browser set the site up."""
    site = settings.SITE_URL or local_url.removesuffix("/")
    return f"{site}{LINK_PATH}?code={settings.SETUP_CODE}"


def this_run() -> str:
    """Return a mark for a browser's rights, which end with the command that printed the code."""
    return _digest(settings.SETUP_CODE)


def is_operator(request: HttpRequest) -> bool:
    return request.get_signed_cookie(COOKIE, default=None) == this_run()


def use_code(request: HttpRequest, code: str) -> bool:
    """The code works for one browser, however often that sends it."""
    if not constant_time_compare(_digest(code), this_run()):
        return False
    browser = _digest(request.META["CSRF_COOKIE"])
    return bool(cache.get_or_set(f"set-up:{this_run()}", browser, timeout=None) == browser)


def admitted(response: HttpResponse) -> HttpResponse:
    response.set_signed_cookie(
        COOKIE,
        this_run(),
        max_age=settings.SESSION_COOKIE_AGE,  # Getting a key can outlast the browser's window.
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )
    return response


def _digest(code: str) -> str:
    return sha256(re.sub(r"[\W_]", "", code).upper().encode()).hexdigest()
