from typing import Any

from axes.utils import reset
from django.contrib.auth.models import User
from django.db.models.signals import post_save
from django.dispatch import receiver


@receiver(post_save, sender=User)
def end_lockout(instance: User, **kwargs: Any) -> None:
    """A new password ends a lockout, since the wrong guesses were at the old one."""
    # Django's own sign that `set_password` was called, and not merely to renew the hash.
    if getattr(instance, "_password", None) is not None:
        reset(username=instance.username)
