"""“Use real videos”: the demo's pages that set the real site up, and then make way for it."""

import threading
from collections.abc import Callable
from functools import partial, wraps
from http import HTTPStatus

from django.conf import global_settings, settings
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.core.management import CommandError
from django.http import Http404, HttpRequest, HttpResponse
from django.middleware.csrf import get_token
from django.shortcuts import redirect, render
from django.utils.translation import get_language, gettext_lazy
from django.utils.translation import gettext as _
from django.views.decorators.debug import sensitive_post_parameters

from downloads.setup import operator
from downloads.setup.forms import CodeForm, FirstAccountForm, KeyForm
from downloads.setup.installing import Order
from project import api_key
from project.server import fresh, lifeline

View = Callable[[HttpRequest], HttpResponse]

CHECKED_KEY, OPENING = "set-up: key", "set-up: opening"
# The last page arrives whole before its server goes, and asks again only after that.
LEAVE_AFTER_SECONDS, ASK_AGAIN_SECONDS = 1, 3
WRONG_CODE = gettext_lazy("That code is wrong, or has been used. Each start prints a new one.")


def step(view: View) -> View:
    @login_not_required
    @sensitive_post_parameters()
    @wraps(view)
    def guarded(request: HttpRequest) -> HttpResponse:
        if not settings.DEMO:  # Where the last page leads, and any tab that was left open.
            return redirect("home")
        if not settings.SETUP_CODE:
            raise Http404
        if not operator.is_operator(request):
            return _ask_for_code(request)
        try:
            return view(request)
        except CommandError as error:
            status = HTTPStatus.SERVICE_UNAVAILABLE
            return render(request, "setup/trouble.html", {"error": error}, status=status)

    return guarded


def _ask_for_code(request: HttpRequest) -> HttpResponse:
    form = CodeForm(request.POST if "code" in request.POST else None)
    if form.is_valid():
        if operator.use_code(request, form.cleaned_data["code"]):
            return operator.admitted(redirect("setup"))
        form.add_error("code", WRONG_CODE)
    return render(request, "setup/code.html", {"form": form})


@login_not_required
def link(request: HttpRequest) -> HttpResponse:
    """This view only redirects, so no page has the code in its address or as its referrer."""
    response = redirect("home")
    if not settings.SETUP_CODE or operator.is_operator(request):
        return response
    if settings.CSRF_COOKIE_NAME not in request.COOKIES:
        # The code is tied to this cookie. If it were spent first, a lost answer would waste it.
        get_token(request)
        again = f"{request.path}?{request.GET.urlencode()}&again"
        return response if "again" in request.GET else redirect(again)
    if operator.use_code(request, request.GET.get("code", "")):
        return operator.admitted(response)
    messages.warning(request, WRONG_CODE)
    return response


@step
def key(request: HttpRequest) -> HttpResponse:
    real_site = fresh.call("project.server.first_run.standing")
    if real_site.has_staff:
        if "open" not in request.POST:
            return render(request, "setup/exists.html")
        fresh.call("downloads.setup.installing.prepare")  # While a page can still say what fails.
        return _open_real_site(request)
    if real_site.has_key:
        messages.info(request, _("This server's settings have an API key, and that one is used."))
        return _go_on_with(request, api_key.Credentials(), units=0)
    check = partial(fresh.call, "downloads.setup.checking.check")
    form = KeyForm(request.POST if "key" in request.POST else None, check)
    if not (form.is_valid() and form.verdict):
        return render(request, "setup/key.html", {"form": form})
    messages.add_message(request, form.verdict.level, str(form.verdict.finding))
    return _go_on_with(request, form.credentials, form.verdict.units)


def _go_on_with(request: HttpRequest, credentials: api_key.Credentials, units: int) -> HttpResponse:
    request.session[CHECKED_KEY] = (api_key.seal(credentials), units)
    return redirect("setup-account")


@step
def account(request: HttpRequest) -> HttpResponse:
    if CHECKED_KEY not in request.session:
        return redirect("setup")
    form = FirstAccountForm(request.POST or None)
    if form.is_valid():
        name, password = form.cleaned_data["username"], form.cleaned_data["password1"]
        sealed, units = request.session[CHECKED_KEY]
        language = get_language() or settings.LANGUAGE_CODE
        order = Order(api_key.unseal(sealed), units, name, password, language)
        outcome = fresh.call("downloads.setup.installing.install", order)
        if outcome.session_key:
            return _signed_in(_open_real_site(request), outcome.session_key)
        if not outcome.name_refusal:
            return redirect("setup")
        form.add_error("username", outcome.name_refusal)
    return render(request, "setup/account.html", {"form": form})


@step
def opening(request: HttpRequest) -> HttpResponse:
    """The demo ends here and not with the form, whose answer a second click may have dropped."""
    if request.session.get(OPENING) != operator.this_run():
        return redirect("setup")
    threading.Timer(LEAVE_AFTER_SECONDS, lifeline.current().tell, [lifeline.FINISHED]).start()
    request.session.pop(CHECKED_KEY, None)
    response = render(request, "setup/opening.html")
    # Without the address, a browser whose own ends in a fragment would only scroll.
    response["Refresh"] = f"{ASK_AGAIN_SECONDS}; url={request.path}"
    return response


def _open_real_site(request: HttpRequest) -> HttpResponse:
    request.session[OPENING] = operator.this_run()
    return redirect("setup-opening")


def _signed_in(response: HttpResponse, session_key: str) -> HttpResponse:
    response.set_cookie(
        global_settings.SESSION_COOKIE_NAME,
        session_key,
        max_age=settings.SESSION_COOKIE_AGE,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )
    return response
