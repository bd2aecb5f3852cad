"""A person's one mail address, `User.email`. Until they confirm it, it gets no other mail."""

from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.models import User
from django.core import signing
from django.db import transaction
from django.db.models import Q, Sum
from django.db.models.signals import post_save
from django.dispatch import receiver
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone, translation
from django.utils.translation import gettext as _
from django.views.decorators.debug import sensitive_post_parameters

from project import jobs, mail
from project.accounts.forms import AddressForm
from project.accounts.people import person
from project.models import AddressCheck, Preferences

LIFETIME = timedelta(days=3)
MOST_MAILS_A_DAY = 5


def is_confirmed(user: User) -> bool:
    check = _check_of(user)
    return bool(check and check.is_confirmed)


def _check_of(user: User) -> AddressCheck | None:
    """The addresses are compared here, since a collation may take two for the same."""
    check = AddressCheck.objects.filter(user=user.pk).first() if user.email else None
    return check if check and check.address == user.email else None


def ask_once(user: User, origin: str) -> bool:
    """Ask about an address that came from sign-up, the admin or an earlier release."""
    return bool(settings.EMAIL_URL and user.email) and not _check_of(user) and ask(user, origin)


def ask(user: User, origin: str) -> bool:
    """Return whether a link is on its way. None is, if the day's limit has been reached."""
    AddressCheck.objects.get_or_create(user=user)
    return _queue_mail(user, origin)


@transaction.atomic
def _queue_mail(user: User, origin: str) -> bool:
    check, now = AddressCheck.objects.select_for_update().get(user=user), timezone.now()
    if check.address == user.email and now - mail.SECOND_CLICK < check.asked_at <= now:
        return True
    if _mails_today(Q(user=user) | Q(address__iexact=user.email), now) >= MOST_MAILS_A_DAY:
        return False
    check.mails_that_day = _mails_today(Q(user=user), now) + 1
    check.address, check.is_confirmed, check.asked_at = user.email, False, now
    check.save()
    jobs.enqueue(f"{__name__}.send_mail", user.pk, origin, translation.get_language())
    return True


def _mails_today(whose: Q, now: datetime) -> int:
    midnight = now.replace(hour=0, minute=0, second=0, microsecond=0)
    checks = AddressCheck.objects.filter(whose, asked_at__range=(midnight, now))
    mails: int = checks.aggregate(mails=Sum("mails_that_day", default=0))["mails"]
    return mails


def send_mail(user_id: int, origin: str, language: str, tries_left: int = mail.TRIES) -> None:
    """This job's mail may reach a stranger, so it holds no word that a member has chosen."""
    user = User.objects.filter(pk=user_id, is_active=True).first()
    if not (user and (check := _check_of(user))) or check.is_confirmed:
        return
    link = f"{origin}{reverse('confirm-address')}?code={_signer(user).sign(str(user.pk))}"
    with translation.override(Preferences.of(user_id).language or language):
        message = mail.compose("confirmation", {"link": link, "days": LIFETIME.days}, user.email)
    mail.send_or_try_later(
        message, f"{__name__}.send_mail", (user_id, origin, language), tries_left
    )


def is_code_of(user: User, code: str) -> bool:
    try:
        return _signer(user).unsign(code, max_age=LIFETIME) == str(user.pk)
    except signing.BadSignature:
        return False


def _signer(user: User) -> signing.TimestampSigner:
    """A code fits only the address that it was mailed to."""
    return signing.TimestampSigner(salt=f"confirm {user.email}", sep=".")


def confirm(user: User) -> None:
    confirmed = {"address": user.email, "is_confirmed": True}
    AddressCheck.objects.update_or_create(user=user, defaults=confirmed)


@receiver(post_save, sender=User)
def _forget_former_address(instance: User, created: bool, update_fields: Any, **rest: Any) -> None:
    if not created and "email" in (update_fields or ["email"]) and not _check_of(instance):
        AddressCheck.objects.filter(user=instance.pk).update(address="", is_confirmed=False)


@sensitive_post_parameters()
def choose_address(request: HttpRequest) -> HttpResponse:
    """Changing the address takes the password, because the address can reset the password."""
    if not settings.EMAIL_URL:
        raise Http404
    user = person(request)
    form = AddressForm(user, request.POST or None, initial={"email": user.email})
    if not form.is_valid():
        context = {"form": form, "has_confirmed_address": is_confirmed(user)}
        return render(request, "accounts/address.html", context)
    user.email = User.objects.normalize_email(form.cleaned_data["email"])  # As the admin does.
    user.save(update_fields=["email"])
    if not user.email or is_confirmed(user):
        messages.success(request, _("The address is saved."))
    elif ask(user, mail.origin_of(request)):
        _say_link_is_coming(request)
    else:
        messages.warning(
            request,
            _("The address is saved, but no more links can be sent today. Ask again tomorrow."),
        )
    return redirect("account")


def ask_after_sign_in(request: HttpRequest) -> None:
    if ask_once(person(request), mail.origin_of(request)):
        _say_link_is_coming(request)


def _say_link_is_coming(request: HttpRequest) -> None:
    text = _("A link is on its way to %(address)s. Open it to confirm that address.")
    messages.info(request, text % {"address": person(request).email})


def confirm_address(request: HttpRequest) -> HttpResponse:
    """Confirming needs sign-in too, since the holder of a mistyped address has the link."""
    user = person(request)
    link_works = is_code_of(user, request.GET.get("code", ""))
    if not (link_works and request.method == "POST"):
        return render(request, "accounts/confirm_address.html", {"link_works": link_works})
    confirm(user)
    messages.success(request, _("Your mail address is confirmed."))
    return redirect("account")
