"""What passes between the stand-in's HTTP server and its API."""

import json
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, NamedTuple

Json = dict[str, Any]


@dataclass(slots=True)
class Request:
    resource: str
    params: dict[str, str]
    start: float  # by time.monotonic()
    end: float | None = None  # None until it is answered
    headers: dict[str, str] = field(default_factory=dict, repr=False)  # names in lower case
    client_port: int = 0  # tells connections apart

    @property
    def token(self) -> str:
        return self.params.get("pageToken", "")

    @property
    def key(self) -> str:
        return self.headers.get("x-goog-api-key") or self.params.get("key", "")

    @property
    def parts(self) -> list[str]:
        return self.params.get("part", "").split(",")


class Delivery(Enum):
    WHOLE = auto()
    HALF = auto()
    HANG_UP = auto()
    NEVER = auto()
    ENDLESS_BODY = auto()
    ENDLESS_HEADERS = auto()


class Response(NamedTuple):
    status: int
    body: bytes
    headers: tuple[str, ...] = ("Content-Type: application/json; charset=UTF-8",)
    delivery: Delivery = Delivery.WHOLE


def json_response(document: Json, status: int = 200) -> Response:
    return Response(status, json.dumps(document, check_circular=False).encode())


def error_response(status: int, reason: str, message: str, detail: str = "") -> Response:
    errors = [{"message": message, "domain": "global", "reason": reason}]
    error: Json = {"code": status, "message": message, "errors": errors}
    if detail:
        kind = "type.googleapis.com/google.rpc.ErrorInfo"
        error["details"] = [{"@type": kind, "reason": detail, "domain": "googleapis.com"}]
    return json_response({"error": error}, status)


class Rejection(Exception):
    """Raised to answer a request with an error."""

    def __init__(self, response: Response) -> None:
        self.response = response
