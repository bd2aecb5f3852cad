"""Invitations: making one, its link, mailing it, and the page on which staff do so."""

import re
from datetime import timedelta
from urllib.parse import urlencode

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.backends import ModelBackend
from django.contrib.auth.models import User
from django.core import signing
from django.core.exceptions import PermissionDenied, ValidationError
from django.core.validators import validate_email
from django.db import transaction
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone, translation
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop
from django.views.decorators.http import require_POST

from project import jobs, mail
from project.accounts.forms import InvitationForm
from project.accounts.people import person
from project.admin import log
from project.models import Invitation
from project.web.local import names_this_machine

LIFETIME = timedelta(days=7)
SALT = "invitation"
PERMISSION = "project.add_invitation"
AROUND_AN_ADDRESS = re.compile(r'[\s<>()\[\],;:"＜＞（），；：]')


def inviters() -> QuerySet[User]:
    return ModelBackend().with_perm(PERMISSION).filter(is_staff=True)


def pending() -> QuerySet[Invitation]:
    return Invitation.objects.filter(_in_force())


def managed_by(user: User) -> QuerySet[Invitation]:
    """With a colleague's link, staff could come back after their own account was closed."""
    return pending() if user.is_superuser else pending().filter(inviter=user)


def _in_force() -> Q:
    """An invitation works only while the person who made it may still invite."""
    return Q(expires_at__gt=timezone.now(), inviter__in=inviters())


def invite(inviter: User, invitee: str) -> tuple[Invitation, bool]:
    """Return the invitation, and whether it is new. Inviting again renews the link."""
    names, expiry = {"inviter": inviter, "invitee": invitee}, timezone.now() + LIFETIME
    earlier = Invitation.objects.filter(**names)
    earlier.filter(~_in_force()).delete()
    earlier.filter(expires_at__lt=expiry - mail.SECOND_CLICK).update(expires_at=expiry, mail="")
    return Invitation.objects.get_or_create(**names, defaults={"expires_at": expiry})


def link_of(invitation: Invitation, origin: str) -> str:
    """The code is in the query, which Django's log of a failed request leaves out."""
    code = signing.Signer(salt=SALT, sep=".").sign(invitation.nonce.hex)
    return f"{origin}{reverse('join')}?{urlencode({'code': code})}"


def named_by(code: str) -> QuerySet[Invitation] | None:
    """Return None for a code that was never given out, and no rows for one that has ended."""
    try:
        return pending().filter(nonce=signing.Signer(salt=SALT, sep=".").unsign(code))
    except signing.BadSignature:
        return None


def address_of(invitation: Invitation) -> str:
    """Return the invitee's address if there is just one, as in `Carol <carol@example.org>`."""
    found = set(filter(_is_address, AROUND_AN_ADDRESS.split(invitation.invitee)))
    return found.pop() if len(found) == 1 else ""


def _is_address(text: str) -> bool:
    try:
        validate_email(text)
    except ValidationError:
        return False
    return True


@transaction.atomic
def queue_mail(invitation: Invitation, origin: str) -> None:
    unsent = pending().filter(pk=invitation.pk, mail__in=Invitation.UNSENT)
    if unsent.update(mail=Invitation.Mail.QUEUED):
        jobs.enqueue(f"{__name__}.send_mail", invitation.pk, origin, translation.get_language())


def send_mail(pk: int, origin: str, language: str) -> None:
    """This job's arguments hold no link, because staff can read them in the admin."""
    queued = pending().filter(pk=pk, mail=Invitation.Mail.QUEUED)
    if invitation := queued.first():
        context = {"invitation": invitation, "link": link_of(invitation, origin)}
        with translation.override(language):
            message = mail.compose("invitation", context, address_of(invitation))
        was_sent = mail.try_to_send(message)
        queued.update(mail=Invitation.Mail.SENT if was_sent else Invitation.Mail.FAILED)


def page(request: HttpRequest) -> HttpResponse:
    inviter, form = _inviter(request), InvitationForm(request.POST or None)
    if form.is_valid():
        invitation, is_new = invite(inviter, form.cleaned_data["invitee"])
        if is_new:
            log.record(person(request), [invitation], gettext_noop("Invited"))
        messages.success(request, _("The link for %(invitee)s is below.") % form.cleaned_data)
        return redirect("invitations")
    origin = mail.origin_of(request)
    rows = [
        (each, link_of(each, origin), address_of(each))
        for each in managed_by(inviter).select_related("inviter").order_by("-pk")
    ]
    context = {
        "form": form,
        "rows": rows,
        "awaits_mail": any(each.mail == Invitation.Mail.QUEUED for each, *_rest in rows),
        "days": LIFETIME.days,
        "is_local_only": not settings.SITE_URL and names_this_machine(request),
    }
    return render(request, "accounts/invitations.html", context)


@require_POST
def send(request: HttpRequest, pk: int) -> HttpResponse:
    for invitation in managed_by(_inviter(request)).filter(pk=pk):
        if settings.EMAIL_URL and address_of(invitation):
            queue_mail(invitation, mail.origin_of(request))
    return redirect("invitations")


@require_POST
def withdraw(request: HttpRequest, pk: int) -> HttpResponse:
    found = managed_by(_inviter(request)).filter(pk=pk)
    log.record(person(request), found, gettext_noop("Withdrawn"))
    if found.delete()[0]:
        messages.success(request, _("The link no longer works."))
    else:
        messages.info(request, _("That link had already been used, withdrawn or had expired."))
    return redirect("invitations")


def _inviter(request: HttpRequest) -> User:
    if not inviters().contains(user := person(request)):
        raise PermissionDenied
    return user
