"""Tells whether a request comes from this machine, and whether an address stays on this site."""

from django.http import HttpRequest
from django.http.request import split_domain_port
from django.utils.http import url_has_allowed_host_and_scheme

PROXY_HEADERS = ("Forwarded", "X-Forwarded-For", "X-Real-IP")


def is_from_this_machine(request: HttpRequest) -> bool:
    """A request through a proxy on this machine does not count."""
    return (
        request.META.get("REMOTE_ADDR") in ("127.0.0.1", "::1")
        and names_this_machine(request)
        and not any(header in request.headers for header in PROXY_HEADERS)
    )


def names_this_machine(request: HttpRequest) -> bool:
    return split_domain_port(request.get_host())[0] in ("localhost", "127.0.0.1", "[::1]")


def local_path(url: str) -> str | None:
    """Return the address if it is safe to send someone back to it."""
    return url if url.startswith("/") and url_has_allowed_host_and_scheme(url, None) else None
