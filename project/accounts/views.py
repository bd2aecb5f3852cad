from typing import Any

from django.conf import settings
from django.contrib import auth
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.models import User
from django.contrib.auth.views import LoginView
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, HttpResponseRedirect
from django.urls import reverse
from django.utils.decorators import method_decorator
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from project.accounts import addresses
from project.web.local import is_from_this_machine, local_path

PASSWORD_BACKEND = "django.contrib.auth.backends.ModelBackend"


class SignIn(LoginView):
    template_name = "accounts/sign_in.html"
    redirect_authenticated_user = True

    @method_decorator([login_not_required, csrf_exempt])
    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        """Signing in renews the CSRF token, so a second click may carry the old one.

        Django's own `dispatch` checks the token of anyone who is not signed in yet.
        """
        if request.method == "POST" and request.user.is_authenticated:
            return HttpResponseRedirect(self.get_success_url())
        return super().dispatch(request, *args, **kwargs)

    def form_valid(self, form: Any) -> HttpResponse:
        response = super().form_valid(form)
        addresses.ask_after_sign_in(self.request)
        return response

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(
            **kwargs,
            one_click=allows_one_click(self.request),
            is_local=is_from_this_machine(self.request),
            allow_signup=settings.ALLOW_SIGNUP,
        )


def allows_one_click(request: HttpRequest) -> bool:
    return settings.DEMO and is_from_this_machine(request)


@login_not_required
@require_POST
def demo_sign_in(request: HttpRequest) -> HttpResponse:
    staff = User.objects.filter(is_staff=True, is_active=True).order_by("pk").first()
    if not (staff and allows_one_click(request)):
        raise Http404
    auth.login(request, staff, backend=PASSWORD_BACKEND)
    return HttpResponseRedirect(local_path(request.POST.get("next", "")) or reverse("home"))
