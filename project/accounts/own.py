"""A person's own account: making it, changing its password and deleting it."""

from django.conf import settings
from django.contrib import auth, messages
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.models import User
from django.contrib.auth.views import PasswordChangeView
from django.contrib.messages.views import SuccessMessageMixin
from django.db import IntegrityError, transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse_lazy
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters

from project.accounts import deletion
from project.accounts.forms import DeleteAccountForm, SignUpForm
from project.accounts.people import person
from project.accounts.views import PASSWORD_BACKEND


@login_not_required
@sensitive_post_parameters()
@never_cache
def sign_up(request: HttpRequest) -> HttpResponse:
    if not settings.ALLOW_SIGNUP:
        raise Http404
    if request.user.is_authenticated:
        return redirect("home")
    form = SignUpForm(request.POST or None)
    if form.is_valid() and (user := _create(form)):
        auth.login(request, user, backend=PASSWORD_BACKEND)
        return redirect("home")
    return render(request, "accounts/sign_up.html", {"form": form})


def _create(form: SignUpForm) -> User | None:
    try:
        with transaction.atomic():
            user: User = form.save()
    except IntegrityError:  # A double click, or someone else was quicker.
        form.add_error("username", form.instance.unique_error_message(User, ["username"]))
        return None
    return user


def overview(request: HttpRequest) -> HttpResponse:
    return render(request, "accounts/account.html")


class ChangePassword(SuccessMessageMixin, PasswordChangeView):
    template_name = "accounts/password.html"
    success_url = reverse_lazy("account")
    success_message = gettext_lazy("Your password is changed. Other devices must sign in again.")


@sensitive_post_parameters()
def delete(request: HttpRequest) -> HttpResponse:
    user = person(request)
    form = DeleteAccountForm(user, request.POST or None)
    if form.is_valid() and _try_to_delete(user):
        auth.logout(request)
        messages.success(request, _("Your account is deleted."))
        return redirect("login")
    context = {"form": form, "is_last_superuser": deletion.is_last_superuser(user)}
    return render(request, "accounts/delete.html", context)


def _try_to_delete(user: User) -> bool:
    try:
        deletion.delete_account(user)
    except deletion.LastSuperuser:
        return False
    return True
