"""The job that sends notices. It holds no lock, so a mail server that is down delays nothing."""

import logging
from datetime import timedelta
from smtplib import SMTPDataError, SMTPRecipientsRefused

from django.conf import settings
from django.core import mail
from django.core.mail.backends.base import BaseEmailBackend
from django.db.models import Q, QuerySet
from django.utils import timezone, translation

from downloads.models import Notice
from downloads.notices.wording import message_for, site_of
from project.accounts import addresses
from project.jobs.exclusive import exclusive

logger = logging.getLogger(__name__)

GIVE_UP_AFTER = timedelta(days=3)
SHORTEST_WAIT, LONGEST_WAIT = timedelta(minutes=1), timedelta(hours=1)
# These concern one mail. After any other fault, the rest would fail too.
REFUSALS = (SMTPDataError, SMTPRecipientsRefused, ValueError)


@exclusive
def send_notices(*, dry_run: bool = False) -> dict[str, int]:
    too_old = Q(created_at__lt=timezone.now() - GIVE_UP_AFTER)
    due, sent = _due().exclude(too_old).count(), 0
    if dry_run:
        return {"mails": due if settings.EMAIL_URL else 0}
    Notice.objects.filter(too_old).delete()
    if due and settings.EMAIL_URL:
        try:
            with mail.get_connection() as connection:
                while notice := _due().first():
                    sent += _send(notice, connection)
        except OSError as error:  # smtplib's errors are among these.
            logger.warning("The mail server failed, and will be tried again: %s", error)
            for notice in _due():
                _put_off(notice)
    return {"mails": sent}


def _due() -> QuerySet[Notice]:
    due = Notice.objects.filter(not_before__lte=timezone.now())
    return due.select_related("subscription__user").order_by("pk")


def _send(notice: Notice, connection: BaseEmailBackend) -> int:
    subscription, sent = notice.subscription, 0
    user = subscription.user
    if user.is_active and user.email and getattr(subscription, notice.topic):
        if not addresses.is_confirmed(user):
            with translation.override(subscription.language):
                addresses.ask_once(user, site_of(subscription))
            _put_off(notice)
            return 0
        try:
            sent = connection.send_messages([message_for(notice)])
        except REFUSALS as error:
            logger.warning("The mail server refused %s: %s", notice, type(error).__name__)
            _put_off(notice)
            return 0
    notice.delete()
    return sent


def _put_off(notice: Notice) -> None:
    """A notice waits as long again as it has waited already, so the waits double."""
    now = timezone.now()
    wait = min(max(now - notice.created_at, SHORTEST_WAIT), LONGEST_WAIT)
    Notice.objects.filter(pk=notice.pk).update(not_before=now + wait)
