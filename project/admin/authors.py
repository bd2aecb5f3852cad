"""Lets an entry of Django's admin log outlive its author, and still name them.

An entry must have an author. So a placeholder, which cannot sign in, takes the place of one who
is deleted.
"""

from typing import Any

from django.contrib.admin.models import LogEntry
from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.db.models.signals import pre_delete
from django.dispatch import receiver
from django.utils.translation import gettext as _

# No form accepts it in a name.
PLACEHOLDER_MARK = " (deleted)"
LONGEST_NAME = 150 - len(PLACEHOLDER_MARK)


@receiver(pre_delete, sender=User)
def _hand_over_entries(instance: User, **signal: Any) -> None:
    """Django's cascade looks for the entries only after this."""
    entries = LogEntry.objects.filter(user=instance)
    if entries.exists() and not instance.username.endswith(PLACEHOLDER_MARK):
        name = instance.username[:LONGEST_NAME] + PLACEHOLDER_MARK
        locked_out = {"is_active": False, "password": make_password(None)}
        entries.update(user=User.objects.get_or_create(username=name, defaults=locked_out)[0])


def author_of(entry: LogEntry) -> str:
    name = entry.user.get_username()
    if name.endswith(PLACEHOLDER_MARK):
        return _("%(name)s (account deleted)") % {"name": name.removesuffix(PLACEHOLDER_MARK)}
    return name
