from django.conf import settings
from django.utils.crypto import salted_hmac

from downloads.youtube.client import Client


def connect() -> Client:
    return Client(
        settings.YOUTUBE_API_URL,
        settings.YOUTUBE_API_KEY,
        proxy=settings.HTTPS_PROXY,
        retry_waits=settings.YOUTUBE_RETRY_WAITS,
    )


def key_fingerprint() -> str:
    """Tells whether the key has changed, without storing it."""
    return salted_hmac("api key", settings.YOUTUBE_API_KEY, algorithm="sha256").hexdigest()


def has_key() -> bool:
    return bool(settings.YOUTUBE_API_KEY)
