"""What every mail of the site has in common."""

import logging
from datetime import timedelta
from email.utils import make_msgid, parseaddr
from typing import Any

from django.conf import settings
from django.core.mail import EmailMessage
from django.http import HttpRequest
from django.template.loader import render_to_string

from project import jobs

logger = logging.getLogger(__name__)

# A mail that is asked for again within this time is not sent again.
SECOND_CLICK = timedelta(minutes=1)
TRIES, SECONDS_BETWEEN_TRIES = 4, 60
LONGEST_LINE = 998  # RFC 5322's limit.


class Mail(EmailMessage):
    def message(self, **options: Any) -> Any:
        """Python would fold a header at 78 characters, which puts a link on a line of its own."""
        message = super().message(**options)
        message.policy = message.policy.clone(max_line_length=LONGEST_LINE)
        return message


def origin_of(request: HttpRequest) -> str:
    """Return the scheme and host for links that other people will open."""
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
    return Mail(subject, body.lstrip(), to=[address], headers=headers)


def try_to_send(message: EmailMessage) -> bool:
    try:
        return bool(message.send())
    except (OSError, ValueError) as error:  # smtplib's errors are among these.
        logger.warning("A mail could not be sent: %s", error)
        return False


def send_or_try_later(
    message: EmailMessage, job: str, arguments: tuple[object, ...], tries_left: int
) -> None:
    """Queue the job again if the mail fails. Its last argument is the number of tries left."""
    if not try_to_send(message) and tries_left > 1:
        jobs.enqueue(job, *arguments, tries_left - 1, delay=SECONDS_BETWEEN_TRIES)
