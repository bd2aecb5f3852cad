"""The page on which staff invite colleagues."""

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop
from django.views.decorators.http import require_POST

from project import mail
from project.accounts import invitations
from project.accounts.forms import InvitationForm
from project.accounts.people import person
from project.admin import log
from project.models import Invitation
from project.web.local import names_this_machine


def page(request: HttpRequest) -> HttpResponse:
    inviter, form = _inviter(request), InvitationForm(request.POST or None)
    if form.is_valid():
        invitation, is_new = invitations.invite(inviter, form.cleaned_data["invitee"])
        if is_new:
            log.record(request, [invitation], gettext_noop("Invited"))
        messages.success(request, _("The link for %(invitee)s is below.") % form.cleaned_data)
        return redirect("invitations")
    origin = mail.origin_of(request)
    rows = [
        (each, invitations.link_of(each, origin), invitations.address_of(each))
        for each in invitations.managed_by(inviter).select_related("inviter").order_by("-pk")
    ]
    context = {
        "form": form,
        "rows": rows,
        "awaits_mail": any(each.mail == Invitation.Mail.QUEUED for each, *_rest in rows),
        "days": invitations.LIFETIME.days,
        "is_local_only": not settings.SITE_URL and names_this_machine(request),
    }
    return render(request, "accounts/invitations.html", context)


@require_POST
def send(request: HttpRequest, pk: int) -> HttpResponse:
    for invitation in invitations.managed_by(_inviter(request)).filter(pk=pk):
        if settings.EMAIL_URL and invitations.address_of(invitation):
            invitations.queue_mail(invitation, mail.origin_of(request))
    return redirect("invitations")


@require_POST
def withdraw(request: HttpRequest, pk: int) -> HttpResponse:
    found = invitations.managed_by(_inviter(request)).filter(pk=pk)
    log.record(request, found, gettext_noop("Withdrawn"))
    if found.delete()[0]:
        messages.success(request, _("The link no longer works."))
    else:
        messages.info(request, _("That link had already been used, withdrawn or had expired."))
    return redirect("invitations")


def _inviter(request: HttpRequest) -> User:
    if not invitations.inviters().contains(user := person(request)):
        raise PermissionDenied
    return user
