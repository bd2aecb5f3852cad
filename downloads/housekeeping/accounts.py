"""Removes a person, and what is stored about them."""

from axes.models import AccessAttempt, AccessFailureLog, AccessLog
from django.contrib.auth.models import User

from downloads import queue


class LastSuperuser(Exception):
    """Nobody would be left to run the site."""


def is_last_superuser(*leaving: User) -> bool:
    """A superuser who cannot open the admin does not count as one who stays."""
    ids = {user.pk for user in leaving}
    superusers = User.objects.filter(is_superuser=True, is_active=True)
    is_staff = dict(superusers.values_list("pk", "is_staff"))
    return bool(is_staff.keys() & ids) and not any(is_staff[pk] for pk in is_staff.keys() - ids)


def delete_account(user: User) -> None:
    """Tasks, files and relations go by cascade, and unused comments with the next housekeeping."""
    # A running slice meets its fence before or after this, never halfway. The lock also keeps
    # the last two superusers from leaving at once.
    with queue.locked():
        if is_last_superuser(user):
            raise LastSuperuser
        for sign_ins in (AccessAttempt, AccessFailureLog, AccessLog):
            sign_ins.objects.filter(username=user.username).delete()
        user.delete()
