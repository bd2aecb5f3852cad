"""Making one's own account: by open sign-up, or with an invitation."""

from datetime import timedelta
from http import HTTPStatus

from django.conf import settings
from django.contrib import auth
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.models import User
from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.utils.timezone import now
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt, csrf_protect
from django.views.decorators.debug import sensitive_post_parameters

from project.accounts import addresses, invitations
from project.accounts.forms import SignUpForm
from project.accounts.views import PASSWORD_BACKEND
from project.models import Invitation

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
        return _sign_in_new_account(request, user)
    return render(request, "accounts/sign_up.html", {"form": form})


@login_not_required
@sensitive_post_parameters()
@never_cache
@csrf_exempt  # As above.
def join(request: HttpRequest) -> HttpResponse:
    """Opening the link uses nothing up, since mail scanners open every link."""
    if (invited := invitations.named_by(request.GET.get("code", ""))) is None:
        return _no_invitation(request)
    if not request.user.is_authenticated:
        return _join(request, invited)
    return render(request, "accounts/already_in.html") if invited else redirect("home")


@csrf_protect
def _join(request: HttpRequest, invited: QuerySet[Invitation]) -> HttpResponse:
    invitation = invited.first()
    address = invitations.address_of(invitation) if invitation else ""
    form = SignUpForm(request.POST or None, initial={"email": address})
    if user := _create(form, using_up=invited) or _just_created(request, form):
        return _sign_in_new_account(request, user)
    if not (invitation := invited.first()):
        return _no_invitation(request)
    return render(request, "accounts/sign_up.html", {"form": form, "invitation": invitation})


def _no_invitation(request: HttpRequest) -> HttpResponse:
    return render(request, "accounts/no_invitation.html", status=HTTPStatus.NOT_FOUND)


def _sign_in_new_account(request: HttpRequest, user: User) -> HttpResponse:
    auth.login(request, user, backend=PASSWORD_BACKEND)
    addresses.ask_after_sign_in(request)
    return redirect("home")


def _create(form: SignUpForm, using_up: QuerySet[Invitation] | None = None) -> User | None:
    if not form.is_valid():
        return None
    user: User = form.save(commit=False)  # Hashing is slow, so it holds no lock.
    try:
        with transaction.atomic():
            user.save()
            if using_up is not None and not using_up.delete()[0]:
                transaction.set_rollback(True)
                return None
    except IntegrityError:  # A double click, or someone else was quicker.
        form.add_error("username", user.unique_error_message(User, ["username"]))
        return None
    return user


def _just_created(request: HttpRequest, form: SignUpForm) -> User | None:
    """Sign in to the account that a first click made, throttled like any other sign-in."""
    name, new = form.taken_name(), User.objects.filter(date_joined__gt=now() - REPEAT_WINDOW)
    if not (name and new.filter(username=name).exists()):
        return None
    # The throttle stores a failure's form, and hides only a field that is named "password".
    request.POST = QueryDict()
    return auth.authenticate(request, username=name, password=form.cleaned_data["password1"])
