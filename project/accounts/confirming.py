"""The pages on which a person gives their mail address, and confirms it."""

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.models import User
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.debug import sensitive_post_parameters

from project import mail
from project.accounts import addresses
from project.accounts.forms import AddressForm
from project.accounts.people import person


@sensitive_post_parameters()
def choose_address(request: HttpRequest) -> HttpResponse:
    """It takes the password, because the address can replace that."""
    if not settings.EMAIL_URL:
        raise Http404
    user = person(request)
    form = AddressForm(user, request.POST or None, initial={"email": user.email})
    if not form.is_valid():
        context = {"form": form, "has_confirmed_address": addresses.is_confirmed(user)}
        return render(request, "accounts/address.html", context)
    user.email = User.objects.normalize_email(form.cleaned_data["email"])  # As the admin does.
    user.save(update_fields=["email"])
    if not user.email or addresses.is_confirmed(user):
        messages.success(request, _("The address is saved."))
    elif addresses.ask(user, mail.origin_of(request)):
        _say_link_is_coming(request)
    else:
        messages.warning(
            request,
            _("The address is saved, but no more links can be sent today. Ask again tomorrow."),
        )
    return redirect("account")


def ask_after_sign_in(request: HttpRequest) -> None:
    if addresses.ask_once(person(request), mail.origin_of(request)):
        _say_link_is_coming(request)


def _say_link_is_coming(request: HttpRequest) -> None:
    text = _("A link is on its way to %(address)s. Open it to confirm that address.")
    messages.info(request, text % {"address": person(request).email})


def confirm_address(request: HttpRequest) -> HttpResponse:
    """It needs sign-in as well as the link. The holder of a mistyped address has only the link."""
    user = person(request)
    link_works = addresses.is_code_of(user, request.GET.get("code", ""))
    if not (link_works and request.method == "POST"):
        return render(request, "accounts/confirm_address.html", {"link_works": link_works})
    addresses.confirm(user)
    messages.success(request, _("Your mail address is confirmed."))
    return redirect("account")
