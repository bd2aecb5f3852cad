"""Lets an entry of Django's admin log outlive its author, and still name them.

The model cannot be swapped, so it is amended here. The migration `lasting_log` does the same to
its table.
"""

from typing import Any

from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import User
from django.db import models
from django.db.models.signals import pre_delete
from django.dispatch import receiver

_author: Any = LogEntry._meta.get_field("user")
_author.null = True
_author.remote_field.on_delete = models.SET_NULL
models.CharField(max_length=150, blank=True, db_default="").contribute_to_class(
    LogEntry, "former_author"
)


@receiver(pre_delete, sender=User)
def _sign_entries(instance: User, **signal: Any) -> None:
    LogEntry.objects.filter(user=instance).update(former_author=instance.username)


def former_author(entry: LogEntry) -> str:
    """The name of an author whose account is gone, or else nothing."""
    return str(entry.serializable_value("former_author"))
