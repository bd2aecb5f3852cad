"""A forgotten password, replaced through a link in a mail."""

from datetime import timedelta

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import PasswordResetForm
from django.contrib.auth.models import User
from django.contrib.auth.tokens import default_token_generator
from django.contrib.auth.views import PasswordResetConfirmView
from django.contrib.messages.views import SuccessMessageMixin
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse, reverse_lazy
from django.utils import timezone, translation
from django.utils.http import urlsafe_base64_encode
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from project import jobs, mail
from project.models import Preferences, ResetMail

BETWEEN_MAILS = timedelta(minutes=5)
TRIES, SECONDS_BETWEEN_TRIES = 4, 60


@login_not_required
def ask(request: HttpRequest) -> HttpResponse:
    """The answer is the same whether or not anyone has the address."""
    if not settings.EMAIL_URL:
        raise Http404
    form = PasswordResetForm(request.POST or None)
    if not form.is_valid():
        return render(request, "accounts/forgotten.html", {"form": form})
    for user in form.get_users(form.cleaned_data["email"]):
        _queue_mail(user.pk, mail.origin_of(request))
    messages.success(
        request,
        _("If an account has that address, a link is on its way there. It works for an hour."),
    )
    return redirect("login")


def _queue_mail(user_id: int, origin: str) -> None:
    now = timezone.now()
    ResetMail.objects.get_or_create(user_id=user_id)
    due = ResetMail.objects.filter(user_id=user_id).exclude(asked_at__gt=now - BETWEEN_MAILS)
    with transaction.atomic():
        if due.update(asked_at=now):
            jobs.enqueue(f"{__name__}.send_mail", user_id, origin, translation.get_language())


def send_mail(user_id: int, origin: str, language: str, tries_left: int = TRIES) -> None:
    """A job. Its arguments hold no link, because staff can read them in the admin."""
    if not (user := User.objects.filter(pk=user_id, is_active=True).exclude(email="").first()):
        return
    parts = [urlsafe_base64_encode(str(user.pk).encode()), default_token_generator.make_token(user)]
    context = {
        "name": user.username,
        "link": origin + reverse("password_reset_confirm", args=parts),
    }
    with translation.override(Preferences.of(user_id).language or language):
        message = mail.compose("reset", context, user.email)
    if not mail.try_to_send(message) and tries_left > 1:
        again = (user_id, origin, language, tries_left - 1)
        jobs.enqueue(f"{__name__}.send_mail", *again, delay=SECONDS_BETWEEN_TRIES)


class ChooseNewPassword(SuccessMessageMixin, PasswordResetConfirmView):
    template_name = "accounts/new_password.html"
    success_url = reverse_lazy("login")
    success_message = gettext_lazy("Your password is changed. Sign in with the new one.")
