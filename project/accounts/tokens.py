"""API tokens: making one, finding its account, and counting its requests."""

import secrets
from datetime import datetime
from hashlib import sha256

from django.contrib.auth.models import User
from django.db.models import F, Sum

from project.models import Token

PREFIX = "threadsheet_"  # So that people, and scanners of source code, know one when they see it.
MOST_PER_PERSON = 20


def create(user: User, label: str) -> str:
    """Nothing that is stored can give it again."""
    secret = PREFIX + secrets.token_hex(24)
    user.tokens.create(label=label, digest=_digest(secret))
    return secret


def has_room(user: User) -> bool:
    return user.tokens.count() < MOST_PER_PERSON


def find(secret: str) -> Token | None:
    usable = Token.objects.filter(user__is_active=True).select_related("user")
    return usable.filter(digest=_digest(secret)).first()


def count_use(token: Token, now: datetime) -> int:
    """Return its account's requests in this minute of the clock, with all of its tokens.

    It is counted in SQL, so the limit holds across hosts and while the cache is down.
    """
    recent = Token.objects.filter(
        user=token.user_id, used_at__gte=now.replace(second=0, microsecond=0)
    )
    if not recent.filter(pk=token.pk).update(
        used_at=now, uses_that_minute=F("uses_that_minute") + 1
    ):
        Token.objects.filter(pk=token.pk).update(used_at=now, uses_that_minute=1)
    uses: int = recent.aggregate(uses=Sum("uses_that_minute", default=0))["uses"]
    return uses


def _digest(secret: str) -> str:
    """It is random and long, so it needs neither salt nor a slow hash."""
    return sha256(secret.encode()).hexdigest()
