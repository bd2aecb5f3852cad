from django.utils.http import url_has_allowed_host_and_scheme


def local_path(url: str) -> str | None:
    """Return the address if it is safe to send someone back to it."""
    return url if url.startswith("/") and url_has_allowed_host_and_scheme(url, None) else None
