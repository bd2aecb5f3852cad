"""A notice as a mail in its reader's language, and the link that turns mails off."""

from django.conf import settings
from django.core import signing
from django.core.mail import EmailMessage
from django.urls import reverse
from django.utils import translation

from downloads import reasons
from downloads.models import Notice, Subscription
from project import mail
from project.models import Preferences

SALT = "turn mails off"


def site_of(subscription: Subscription) -> str:
    return settings.SITE_URL or subscription.origin


def message_for(notice: Notice) -> EmailMessage:
    subscription = notice.subscription
    site = site_of(subscription)
    off = site + reverse("mails-off", args=[signing.Signer(salt=SALT).sign(str(subscription.pk))])
    with translation.override(
        Preferences.of(subscription.user_id).language or subscription.language
    ):
        explanation = reasons.explain(notice.facts.get("reason", ""))
        context = notice.facts | {"site": site, "off": off, "explanation": explanation}
        message = mail.compose(notice.topic, context, subscription.user.email)
    message.extra_headers["List-Unsubscribe"] = f"<{off}>"
    if off.startswith("https://"):  # RFC 8058 allows no other.
        message.extra_headers["List-Unsubscribe-Post"] = "List-Unsubscribe=One-Click"
    return message


def subscription_of(code: str) -> Subscription | None:
    """The code can do nothing but turn that person's mails off."""
    try:
        return Subscription.objects.filter(pk=int(signing.Signer(salt=SALT).unsign(code))).first()
    except signing.BadSignature:
        return None
