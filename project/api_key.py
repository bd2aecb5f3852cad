"""The API key in force: the environment's, or else the one stored, encrypted, in the database.

It is read for each use, so a new one reaches every host without a restart.
"""

import json
from base64 import b64decode, b64encode
from dataclasses import astuple, dataclass, field
from typing import TYPE_CHECKING

from django.conf import settings
from django.utils.crypto import salted_hmac

from project.database.bulk import upsert
from project.models import StoredKey

if TYPE_CHECKING:
    from nacl.secret import SecretBox


@dataclass(frozen=True)
class Credentials:
    key: str = field(default="", repr=False)
    proxy: str = field(default="", repr=False)  # It may hold a password.


def current() -> Credentials:
    return Credentials(settings.YOUTUBE_API_KEY) if settings.YOUTUBE_API_KEY else stored()


def is_stored() -> bool:
    return StoredKey.objects.exists()


def stored() -> Credentials:
    row = StoredKey.objects.first()
    return unseal(row.sealed) if row else Credentials()


def store(credentials: Credentials) -> StoredKey:
    row = StoredKey(pk=1, sealed=seal(credentials))
    upsert(StoredKey, [row], "sealed", "changed_at")
    return row


def seal(credentials: Credentials) -> str:
    return b64encode(_box().encrypt(json.dumps(astuple(credentials)).encode())).decode()


def unseal(sealed: str) -> Credentials:
    """The credentials are empty if SECRET_KEY has changed since they were sealed."""
    from nacl.exceptions import CryptoError

    try:
        return Credentials(*json.loads(_box().decrypt(b64decode(sealed))))
    except CryptoError:
        return Credentials()


def _box() -> "SecretBox":
    from nacl.secret import SecretBox  # Commands with a key in the environment start without it.

    return SecretBox(salted_hmac("stored api key", "", algorithm="sha256").digest())
