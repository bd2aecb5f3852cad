"""What every mail of the site has in common."""

import logging
from email.utils import make_msgid, parseaddr
from typing import Any

from django.conf import settings
from django.core.mail import EmailMessage
from django.http import HttpRequest
from django.template.loader import render_to_string

logger = logging.getLogger(__name__)


def origin_of(request: HttpRequest) -> str:
    """What links for other people begin with."""
    return settings.SITE_URL or f"{request.scheme}://{request.get_host()}"


def compose(template: str, context: dict[str, Any], address: str) -> EmailMessage:
    """A template's first line is the subject."""
    subject, _, body = render_to_string(f"mail/{template}.txt", context).partition("\n")
    headers = {
        "Auto-Submitted": "auto-generated",
        # Django would look this machine's name up, and give it away.
        "Message-ID": make_msgid(
            domain=parseaddr(settings.DEFAULT_FROM_EMAIL)[1].rpartition("@")[2]
        ),
    }
    return EmailMessage(subject, body.lstrip(), to=[address], headers=headers)


def try_to_send(message: EmailMessage) -> bool:
    try:
        return bool(message.send())
    except (OSError, ValueError) as error:  # smtplib's errors are among these.
        logger.warning("A mail could not be sent: %s", error)
        return False
