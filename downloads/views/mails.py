"""Where people choose their mails, and where a mail's link turns them off."""

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import get_language
from django.utils.translation import gettext as _
from django.views.decorators.csrf import csrf_exempt

from downloads.models import Subscription
from downloads.notices.events import LONG_DOWNLOAD
from downloads.notices.wording import subscription_of
from downloads.views.forms import SubscriptionForm
from project import mail
from project.accounts import addresses
from project.accounts.people import person


def choose(request: HttpRequest) -> HttpResponse:
    if not settings.EMAIL_URL:
        raise Http404
    user = person(request)
    current = Subscription.objects.filter(user=user).first()
    form = SubscriptionForm(request.POST if request.method == "POST" else None, instance=current)
    if not form.is_valid():
        context = {
            "form": form,
            "minutes": LONG_DOWNLOAD.seconds // 60,
            "has_confirmed_address": addresses.is_confirmed(user),
        }
        return render(request, "accounts/mails.html", context)
    place = {"origin": mail.origin_of(request), "language": get_language()}
    Subscription.objects.update_or_create(user=user, defaults=form.cleaned_data | place)
    messages.success(request, _("Your choice of mails is saved."))
    return redirect("account")


@login_not_required
@csrf_exempt  # A mail program posts here by itself, and the code proves as much as a token.
def turn_off(request: HttpRequest, code: str) -> HttpResponse:
    """Opening the link changes nothing, since mail scanners open every link."""
    subscription = subscription_of(code)
    if subscription and request.method == "POST":
        subscription.downloads = subscription.digests = False
        subscription.save(update_fields=["downloads", "digests"])
    context = {"subscription": subscription}
    return render(request, "accounts/mails_off.html", context, status=200 if subscription else 404)
