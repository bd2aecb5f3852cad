"""What every response needs, because of how people use a browser."""

from collections.abc import Callable
from http import HTTPStatus
from urllib.parse import urljoin

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.utils.cache import add_never_cache_headers

POSTED_COOKIE = "posted"
POSTED_SECONDS = 30

Handler = Callable[[HttpRequest], HttpResponse]


def is_for_fragment(request: HttpRequest) -> bool:
    return "HX-Request" in request.headers


def follows_post(request: HttpRequest) -> bool:
    """A page that answers a form may appear in the middle of a double click."""
    return request.method == "POST" or bool(request.COOKIES.get(POSTED_COOKIE))


def page_above(request: HttpRequest) -> str:
    """An action's address is its page's, and then a verb."""
    return urljoin(request.get_full_path(), "..")


def middleware(get_response: Handler) -> Handler:
    def respond(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        if request.method == "GET":
            add_never_cache_headers(response)  # So that Back shows the present state.
        if not is_for_fragment(request):
            _remember_post(request, response)
        elif response.status_code == HTTPStatus.FOUND:  # A whole page cannot fill a fragment.
            _leave_to_the_page(response)
        if response.status_code == HTTPStatus.METHOD_NOT_ALLOWED and not response.content:
            response.content = render_to_string("405.html", {"back": page_above(request)}, request)
        return response

    return respond


def _leave_to_the_page(redirect: HttpResponse) -> None:
    redirect.status_code = HTTPStatus.OK
    redirect["HX-Redirect"] = redirect["Location"]
    del redirect["Location"]


def _remember_post(request: HttpRequest, response: HttpResponse) -> None:
    if request.method == "POST" and response.status_code == HTTPStatus.FOUND:
        response.set_cookie(POSTED_COOKIE, "1", max_age=POSTED_SECONDS, samesite="Lax")
    elif POSTED_COOKIE in request.COOKIES:
        response.delete_cookie(POSTED_COOKIE, samesite="Lax")


def context(request: HttpRequest) -> dict[str, object]:
    return {
        "demo": settings.DEMO,
        "offers_setup": bool(settings.SETUP_CODE),
        "sends_mail": bool(settings.EMAIL_URL),
        "follows_post": follows_post(request),
        "is_for_fragment": is_for_fragment(request),
    }
