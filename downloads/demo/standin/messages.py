"""What passes between the stand-in's HTTP server and its API."""

import json
from dataclasses import dataclass
from typing import Any, NamedTuple

Json = dict[str, Any]


@dataclass(slots=True)
class Request:
    resource: str
    params: dict[str, str]

    @property
    def token(self) -> str:
        return self.params.get("pageToken", "")

    @property
    def parts(self) -> list[str]:
        return self.params.get("part", "").split(",")


class Response(NamedTuple):
    status: int
    body: bytes
    headers: tuple[str, ...] = ("Content-Type: application/json; charset=UTF-8",)


def json_response(document: Json, status: int = 200) -> Response:
    return Response(status, json.dumps(document, check_circular=False).encode())


def error_response(status: int, reason: str, message: str, detail: str = "") -> Response:
    errors = [{"message": message, "domain": "global", "reason": reason}]
    error: Json = {"code": status, "message": message, "errors": errors}
    if detail:
        kind = "type.googleapis.com/google.rpc.ErrorInfo"
        error["details"] = [{"@type": kind, "reason": detail, "domain": "googleapis.com"}]
    return json_response({"error": error}, status)


INVALID_TOKEN = error_response(400, "invalidPageToken", "Not a valid page token.")
COMMENT_NOT_FOUND = error_response(404, "commentNotFound", "No such comment.")
COMMENTS_DISABLED = error_response(403, "commentsDisabled", "Comments are off.")
MEMBERS_ONLY = error_response(403, "forbidden", "These comments are not open to you.")
VIDEO_NOT_FOUND = error_response(404, "videoNotFound", "No such video.")
PLAYLIST_NOT_FOUND = error_response(404, "playlistNotFound", "No such playlist.")


class Rejection(Exception):
    """Raised to answer a request with an error."""

    def __init__(self, response: Response) -> None:
        self.response = response
