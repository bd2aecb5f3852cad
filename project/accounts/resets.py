"""A forgotten password, replaced through a link in a mail."""

import re
from datetime import timedelta

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import PasswordResetForm, SetPasswordForm
from django.contrib.auth.models import User
from django.contrib.auth.tokens import default_token_generator
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone, translation
from django.utils.translation import gettext as _
from django.views.decorators.debug import sensitive_post_parameters

from project import jobs, mail
from project.accounts import addresses
from project.models import Preferences, ResetMail

BETWEEN_MAILS = timedelta(minutes=5)


@login_not_required
def ask(request: HttpRequest) -> HttpResponse:
    """The answer is the same whether or not anyone has the address, or has just been mailed."""
    if not settings.EMAIL_URL:
        raise Http404
    form = PasswordResetForm(request.POST or None)
    if not form.is_valid():
        return render(request, "accounts/forgotten.html", {"form": form})
    for user in filter(addresses.is_confirmed, form.get_users(form.cleaned_data["email"])):
        _queue_mail(user.pk, mail.origin_of(request))
    answer = _(
        "If an account has confirmed that address, it is mailed a link, unless it was sent one "
        "in the last %(minutes)s minutes. A link works for an hour."
    )
    messages.success(request, answer % {"minutes": BETWEEN_MAILS // timedelta(minutes=1)})
    return redirect("login")


def _queue_mail(user_id: int, origin: str) -> None:
    now = timezone.now()
    ResetMail.objects.get_or_create(user_id=user_id)
    due = ResetMail.objects.filter(user_id=user_id).exclude(asked_at__gt=now - BETWEEN_MAILS)
    with transaction.atomic():
        if due.update(asked_at=now):
            jobs.enqueue(f"{__name__}.send_mail", user_id, origin, translation.get_language())


def send_mail(user_id: int, origin: str, language: str, tries_left: int = mail.TRIES) -> None:
    """This job's arguments hold no link, because staff can read them in the admin."""
    user = User.objects.filter(pk=user_id, is_active=True).first()
    if not (user and addresses.is_confirmed(user)):
        return
    context = {"name": user.username, "link": origin + _path_for(user)}
    with translation.override(Preferences.of(user_id).language or language):
        message = mail.compose("reset", context, user.email)
    mail.send_or_try_later(
        message, f"{__name__}.send_mail", (user_id, origin, language), tries_left
    )


def _path_for(user: User) -> str:
    """Django's own view has the token in its path, which the log of a failed request shows."""
    return f"{reverse('new-password')}?code={user.pk}.{default_token_generator.make_token(user)}"


def _owner_of(code: str) -> User | None:
    if not (parts := re.fullmatch(r"([0-9]{1,9})\.(.+)", code)):
        return None
    user = User.objects.filter(pk=int(parts[1]), is_active=True).first()
    return user if default_token_generator.check_token(user, parts[2]) else None


@login_not_required
@sensitive_post_parameters()
def choose_password(request: HttpRequest) -> HttpResponse:
    user = _owner_of(request.GET.get("code", ""))
    form = SetPasswordForm(user, request.POST or None) if user else None
    if not (form and form.is_valid()):
        return render(request, "accounts/new_password.html", {"form": form})
    # That link is used up, so it must not hold the next one back.
    ResetMail.objects.filter(user=form.save()).delete()
    messages.success(request, _("Your password is changed. Sign in with the new one."))
    return redirect("login")
