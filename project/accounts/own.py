"""A person's own account: making it, its password and its tokens, and deleting it."""

from datetime import timedelta

from django.conf import settings
from django.contrib import auth, messages
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.models import User
from django.contrib.auth.views import PasswordChangeView
from django.contrib.messages.views import SuccessMessageMixin
from django.db import IntegrityError, transaction
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse_lazy
from django.utils.timezone import now
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt, csrf_protect
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from project.accounts import deletion, tokens
from project.accounts.forms import DeleteAccountForm, SignUpForm, TokenForm
from project.accounts.people import person
from project.accounts.views import PASSWORD_BACKEND

# For this long, a sign-up with an account's name and password is taken for a second click.
REPEAT_WINDOW = timedelta(minutes=1)


@login_not_required
@sensitive_post_parameters()
@never_cache
@csrf_exempt  # Signing in renews the token, so a second click may carry the old one.
def sign_up(request: HttpRequest) -> HttpResponse:
    if not settings.ALLOW_SIGNUP:
        raise Http404
    return redirect("home") if request.user.is_authenticated else _sign_up(request)


@csrf_protect
def _sign_up(request: HttpRequest) -> HttpResponse:
    form = SignUpForm(request.POST or None)
    if user := _create(form) or _just_created(request, form):
        auth.login(request, user, backend=PASSWORD_BACKEND)
        return redirect("home")
    return render(request, "accounts/sign_up.html", {"form": form})


def _create(form: SignUpForm) -> User | None:
    if not form.is_valid():
        return None
    user: User = form.save(commit=False)  # Hashing is slow, so it holds no lock.
    try:
        with transaction.atomic():
            user.save()
    except IntegrityError:  # A double click, or someone else was quicker.
        form.add_error("username", user.unique_error_message(User, ["username"]))
        return None
    return user


def _just_created(request: HttpRequest, form: SignUpForm) -> User | None:
    """The account that the first click made. This is a sign-in, and is throttled like any."""
    name, new = form.taken_name(), User.objects.filter(date_joined__gt=now() - REPEAT_WINDOW)
    if not (name and new.filter(username=name).exists()):
        return None
    # The throttle stores a failure's form, and hides only a field that is named "password".
    request.POST = QueryDict()
    return auth.authenticate(request, username=name, password=form.cleaned_data["password1"])


@never_cache
def overview(request: HttpRequest) -> HttpResponse:
    """A new token is in the answer to its form. A redirect would have to store it somewhere."""
    user = person(request)
    form, secret = TokenForm(user, request.POST or None), ""
    if form.is_valid():
        form, secret = TokenForm(user), tokens.create(user, form.cleaned_data["label"])
    context = {"token_form": form, "new_token": secret, "tokens": user.tokens.order_by("pk")}
    return render(request, "accounts/account.html", context)


@require_POST
def revoke_token(request: HttpRequest, pk: int) -> HttpResponse:
    """Pressed again in another tab, it says the same."""
    person(request).tokens.filter(pk=pk).delete()
    messages.success(request, _("The token is revoked."))
    return redirect("account")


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
