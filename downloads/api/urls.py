"""Puts the API together."""

from functools import wraps
from http import HTTPStatus
from typing import Any

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import URLPattern, path, re_path
from django.views.decorators.csrf import csrf_exempt
from django.views.generic import RedirectView
from ninja import NinjaAPI
from ninja.openapi.docs import DocsBase
from ninja.operation import Operation

from downloads.api import about, codebooks, comments, downloads, errors, labels, summaries, watches
from downloads.api.errors import Problem
from downloads.api.inputs import refusing_the_rest
from downloads.api.parsing import CountingParser
from downloads.api.signing_in import TokenAuth
from downloads.refusals import Refused

DESCRIPTION = """
Submit YouTube links, and get their comments as a file or page by page.

Make a token on [your account page](/accounts/), and enter it under **Authorize**. An error has a
`code` for programs and a `message` for people.
"""


class Docs(DocsBase):
    """Swagger UI, from this site's own files."""

    def render_page(self, request: HttpRequest, api: NinjaAPI, **kwargs: Any) -> HttpResponse:
        options = {"url": self.get_openapi_url(api, kwargs), "validatorUrl": None}
        return render(request, "api/docs.html", {"options": options})


class Api(NinjaAPI):
    def get_openapi_operation_id(self, operation: Operation) -> str:
        """Generated clients take their names from it, so it has no module's path."""
        return operation.view_func.__name__


api = Api(
    title="Threadsheet",
    version="1",
    description=DESCRIPTION,
    urls_namespace="api",
    auth=TokenAuth(),
    docs=Docs(),
    parser=CountingParser(),
)
errors.handle_in(api)
api.add_decorator(refusing_the_rest)
api.add_router("", downloads.router)
api.add_router("", comments.router)
api.add_router("", about.router)
api.add_router("", summaries.router)
api.add_router("", codebooks.router)
api.add_router("", labels.router)
api.add_router("", watches.router)
for dotted_path in settings.API_ROUTERS:
    api.add_router("", dotted_path)


def _for_scripts(pattern: URLPattern) -> URLPattern:
    """A token takes the place of the session, and every error is JSON."""
    view = pattern.callback

    @login_not_required
    @csrf_exempt
    @wraps(view)
    def respond(request: HttpRequest, **arguments: Any) -> HttpResponse:
        response: HttpResponse = view(request, **arguments)
        if response.status_code != HTTPStatus.METHOD_NOT_ALLOWED:
            return response
        return errors.answer(Refused(Problem.WRONG_METHOD), {"Allow": response["Allow"]})

    pattern.callback = respond
    return pattern


def _no_such_address(request: HttpRequest) -> HttpResponse:
    return errors.answer(Refused(Problem.NOT_FOUND))


_operations, _, app_name = api.urls
urlpatterns = [
    _for_scripts(each)
    for each in (
        path("", RedirectView.as_view(pattern_name="api:openapi-view")),
        *_operations,
        re_path("", _no_such_address),
    )
    if isinstance(each, URLPattern)
]
