"""Every error as JSON, with a code for programs and a sentence for people."""

import logging
from collections.abc import Callable, Mapping
from http import HTTPStatus
from typing import Any, TypeVar

from django import forms
from django.conf import settings
from django.core.exceptions import ObjectDoesNotExist, RequestDataTooBig
from django.db.models import TextChoices
from django.http import Http404, JsonResponse
from django.utils.translation import gettext_lazy as _
from ninja import NinjaAPI
from ninja import errors as ninja_errors
from pydantic import BaseModel

from downloads.exports.rows import Moved
from downloads.refusals import LabelRefusal, Refusal, Refused
from downloads.search.query import Hint

logger = logging.getLogger(__name__)

F = TypeVar("F", bound=forms.BaseForm)


class Problem(TextChoices):
    """The refusals that only the API has."""

    BAD_JSON = "bad_json", _("The request's body is not JSON.")
    BAD_TOKEN = (
        "bad_token",
        _("Send a valid token, as Authorization: Bearer TOKEN. Your account page makes them."),
    )
    NOT_FOUND = "not_found", _("There is nothing at this address that you may open.")
    NO_FILE = "no_file", _("This download has no file now. Its status says why.")
    WRONG_METHOD = "wrong_method", _("This address does not take that method.")
    TOO_LARGE = "too_large", _("A request can have %(size)s MB.")
    INVALID_INPUT = "invalid_input", "%(field)s: %(message)s"
    NOT_A_REFRESH = "not_a_refresh", _("Only a refresh or a watch knows what has changed.")
    STALE_CURSOR = "stale_cursor", _("The comments have been replaced. Begin at the first page.")
    SERVER_ERROR = "server_error", _("The server has failed. Send the request again later.")
    KEY_REUSED = "key_reused", _("This Idempotency-Key has been used for another request.")
    TOO_MANY_REQUESTS = "too_many_requests", _("An account can make %(limit)s requests a minute.")


STATUSES: dict[str, HTTPStatus] = {
    Problem.BAD_JSON: HTTPStatus.BAD_REQUEST,
    Problem.BAD_TOKEN: HTTPStatus.UNAUTHORIZED,
    Problem.NOT_FOUND: HTTPStatus.NOT_FOUND,
    Problem.NO_FILE: HTTPStatus.NOT_FOUND,
    Problem.WRONG_METHOD: HTTPStatus.METHOD_NOT_ALLOWED,
    Problem.STALE_CURSOR: HTTPStatus.CONFLICT,
    Problem.SERVER_ERROR: HTTPStatus.INTERNAL_SERVER_ERROR,
    Problem.TOO_LARGE: HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
    Problem.TOO_MANY_REQUESTS: HTTPStatus.TOO_MANY_REQUESTS,
    **dict.fromkeys(Refusal.values, HTTPStatus.CONFLICT),
}


class Error(BaseModel):
    code: str
    message: str


def or_errors(responses: Mapping[int, Any]) -> dict[Any, Any]:
    """Add the errors to an operation's answers, for its schema."""
    return {**responses, frozenset({400, 401, 404, 409, 413, 422, 429}): Error}


def invalid(field: str, message: str, code: str = "") -> Refused:
    refusal = Refused(Problem.INVALID_INPUT, field=field, message=message)
    refusal.code = code or refusal.code
    return refusal


def valid(form: F) -> F:
    """Raise the form's first error. An error of a query or a label keeps its own code."""
    for field, [error, *_others] in form.errors.as_data().items():
        code = str(error.code) if error.code in (*Hint.values, *LabelRefusal.values) else ""
        raise invalid(field, error.messages[0], code)
    return form


def answer(refusal: Refused, headers: dict[str, str] | None = None) -> JsonResponse:
    status = STATUSES.get(refusal.code, HTTPStatus.UNPROCESSABLE_ENTITY)
    body = {"code": refusal.code, "message": str(refusal)}
    return JsonResponse(body, status=status, headers=headers)


def handle_in(api: NinjaAPI) -> None:
    def on(kind: type[Exception], respond: Callable[[Any], JsonResponse]) -> None:
        api.add_exception_handler(kind, lambda request, error: respond(error))

    on(Exception, _server_error)
    on(Refused, answer)
    on(Http404, lambda error: answer(Refused(Problem.NOT_FOUND)))
    on(ObjectDoesNotExist, lambda error: answer(Refused(Problem.NOT_FOUND)))  # Deleted meanwhile.
    on(Moved, lambda error: answer(Refused(Problem.STALE_CURSOR)))
    on(RequestDataTooBig, _too_large)
    on(ninja_errors.HttpError, _unparsed)
    on(ninja_errors.AuthenticationError, _bad_token)
    on(ninja_errors.Throttled, _too_many_requests)
    on(ninja_errors.ValidationError, _invalid_input)


def _server_error(error: Exception) -> JsonResponse:
    logger.error("A request to the API failed.", exc_info=error)
    return answer(Refused(Problem.SERVER_ERROR))


def _unparsed(error: ninja_errors.HttpError) -> JsonResponse:
    """ninja wraps whatever its parser raises."""
    cause = error.__cause__
    return answer(cause if isinstance(cause, Refused) else Refused(Problem.BAD_JSON))


def _too_large(error: RequestDataTooBig) -> JsonResponse:
    return answer(Refused(Problem.TOO_LARGE, size=settings.DATA_UPLOAD_MAX_MEMORY_SIZE // 2**20))


def _bad_token(error: ninja_errors.AuthenticationError) -> JsonResponse:
    return answer(Refused(Problem.BAD_TOKEN), {"WWW-Authenticate": "Bearer"})


def _too_many_requests(error: ninja_errors.Throttled) -> JsonResponse:
    refusal = Refused(Problem.TOO_MANY_REQUESTS, limit=settings.API_REQUESTS_PER_MINUTE)
    return answer(refusal, {"Retry-After": str(error.wait)})


def _invalid_input(error: ninja_errors.ValidationError) -> JsonResponse:
    first = error.errors[0]
    # Its place begins with where it was sent, and the name of the function's argument.
    field = ".".join(map(str, first["loc"][2:])) or first["loc"][-1]
    return answer(invalid(field, first["msg"]))
