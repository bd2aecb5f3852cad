"""A person's own account: its password and its tokens."""

from django.contrib import messages
from django.contrib.auth.forms import PasswordChangeForm
from django.contrib.auth.views import PasswordChangeView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse, reverse_lazy
from django.utils.crypto import get_random_string
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from project.accounts import addresses, tokens
from project.accounts.forms import ChangePasswordForm, TokenForm
from project.accounts.people import person

ASKED_TOKEN = "asked_token_"
LONGEST_KEPT_LABEL = 1000  # Any more is too long all the same.


def overview(request: HttpRequest) -> HttpResponse:
    """A token is made after the redirect, by the page that shows it, so it is never stored.

    Only the redirect has the code, so no other tab, link or prefetch can make the token unseen.
    """
    if request.method == "POST":
        code = get_random_string(12)
        request.session[ASKED_TOKEN + code] = request.POST.get("label", "")[:LONGEST_KEPT_LABEL]
        return redirect(reverse("account", query={"asked": code}, fragment="tokens"))
    user = person(request)
    label = request.session.pop(ASKED_TOKEN + request.GET.get("asked", ""), None)
    form, secret = TokenForm(user, None if label is None else {"label": label}), ""
    if form.is_valid():
        form, secret = TokenForm(user), tokens.create(user, form.cleaned_data["label"])
    context = {
        "token_form": form,
        "new_token": secret,
        "tokens": user.tokens.order_by("pk"),
        "has_confirmed_address": addresses.is_confirmed(user),
    }
    return render(request, "accounts/account.html", context)


@require_POST
def revoke_token(request: HttpRequest, pk: int) -> HttpResponse:
    """Revoking a token that is already gone gives the same message."""
    person(request).tokens.filter(pk=pk).delete()
    messages.success(request, _("The token is revoked."))
    return redirect("account")


class ChangePassword(PasswordChangeView):
    form_class = ChangePasswordForm
    template_name = "accounts/password.html"
    success_url = reverse_lazy("account")

    def form_valid(self, form: PasswordChangeForm) -> HttpResponse:
        had_tokens = person(self.request).tokens.exists()
        response = super().form_valid(form)
        messages.success(
            self.request, _("Your password is changed. Other devices must sign in again.")
        )
        if had_tokens and form.cleaned_data["revoke_tokens"]:
            messages.success(self.request, _("Your API tokens are revoked."))
        return response
