"""API tokens: making one, finding its account, counting its requests, and ending it."""

import secrets
from datetime import datetime
from hashlib import sha256
from typing import Any

from django.contrib.auth.models import User
from django.db.models import F, Sum
from django.db.models.signals import pre_save
from django.dispatch import receiver

from project.models import Token

PREFIX = "threadsheet_"  # So that people, and scanners of source code, know one when they see it.
MOST_PER_PERSON = 20
KEEP_MARK = "_keeps_tokens"


def create(user: User, label: str) -> str:
    """Return the new token's secret. Only its digest is stored."""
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


def keep(user: User) -> None:
    """Let the tokens outlive a new password that is saved through this very object."""
    setattr(user, KEEP_MARK, True)


@receiver(pre_save, sender=User)
def _end_with_the_password(instance: User, **signal: Any) -> None:
    """Whoever knew the old password may have made a token. This covers every way to replace it."""
    # `_password` is Django's sign that `set_password` was called, and not to renew the hash.
    may_be_replaced = getattr(instance, "_password", None) or not instance.has_usable_password()
    if may_be_replaced and not getattr(instance, KEEP_MARK, False):
        Token.objects.filter(user=instance.pk).exclude(user__password=instance.password).delete()


def _digest(secret: str) -> str:
    """A secret is random and long, so it needs neither salt nor a slow hash."""
    return sha256(secret.encode()).hexdigest()
