"""What the site keeps about a person, and the page on which they delete all of it."""

from contextlib import suppress
from datetime import timedelta

from django.conf import settings
from django.contrib import auth, messages
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.debug import sensitive_post_parameters

from downloads.housekeeping.accounts import LastSuperuser, delete_account, is_last_superuser
from downloads.housekeeping.cleanup import QUOTA_RECORD_AGE
from project.accounts.forms import PasswordForm
from project.accounts.people import person


@login_not_required
def privacy(request: HttpRequest) -> HttpResponse:
    """The page's periods come from the values that enforce them."""
    context = {
        "retention_days": settings.RETENTION_DAYS,
        "reuse_minutes": settings.REUSE_MINUTES,
        "quota_days": QUOTA_RECORD_AGE.days,
        "lockout_minutes": settings.AXES_COOLOFF_TIME // timedelta(minutes=1),
    }
    return render(request, "accounts/privacy.html", context)


@sensitive_post_parameters()
def delete(request: HttpRequest) -> HttpResponse:
    user = person(request)
    form = PasswordForm(user, request.POST or None)
    if form.is_valid():
        with suppress(LastSuperuser):
            delete_account(user)
            auth.logout(request)
            messages.success(request, _("Your account is deleted."))
            return redirect("login")
    context = {"form": form, "is_last_superuser": is_last_superuser(user)}
    return render(request, "accounts/delete.html", context)
