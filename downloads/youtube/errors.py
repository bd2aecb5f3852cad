"""What can go wrong with a call, sorted by what the caller should do about it."""

import json
import re
from collections.abc import Iterable
from typing import Any


class Closed(Exception):
    """The client was closed. This is no `ApiError`: nothing went wrong at YouTube."""


class OverBudget(Exception):
    """The client may spend no more units. The request was not sent."""


class ApiError(Exception):
    """A failed call. Its text is one short technical line that holds no secret."""

    def __init__(self, line: str = "", *, status: int | None = None, reason: str = "") -> None:
        super().__init__(line)
        self.status = status
        self.reason = reason


class QuotaExceeded(ApiError):
    """The day's quota is spent."""


class SearchesEnded(ApiError):
    """The day's searches are spent. They have a quota of their own, so other calls still work."""


class BadKey(ApiError):
    """The key is wrong, expired or restricted, or its project is suspended or lacks the API."""


class Transient(ApiError):
    """A passing fault: the same call may work later."""


class Unreachable(Transient):
    """No connection could be made, so the call cost nothing."""


class CommentsDown(Transient):
    """YouTube answers, but fails to give anybody's comments."""


class TokenRefused(ApiError):
    """The page token no longer works: start again from the first page."""


class TokenStuck(TokenRefused, Transient):
    """Only this token keeps failing. It may have expired, or it may work again later."""


class ThreadDeleted(ApiError):
    """The thread whose replies were asked for is gone."""


class Unexpected(ApiError):
    """A reason that we know nothing about."""


class Unavailable(ApiError):
    """Final for this video, playlist, channel or search. `code` says why."""

    @property
    def code(self) -> str:
        return UNAVAILABLE_CODES[self.reason]


class VideoNotFound(Unavailable):
    """`videos` says so by leaving the id out."""

    def __init__(self) -> None:
        super().__init__("videoNotFound: no public video has this id", reason="videoNotFound")


UNAVAILABLE_CODES = {
    "commentsDisabled": "comments_disabled",
    "forbidden": "members_only",
    "videoNotFound": "video_not_found",
    "playlistNotFound": "playlist_not_found",
    "playlistItemsNotAccessible": "playlist_closed",
    "playlistForbidden": "playlist_closed",
    "channelNotFound": "channel_not_found",
    "channelForbidden": "channel_closed",
    "channelClosed": "channel_closed",
    "channelSuspended": "channel_closed",
    "invalidRegionCode": "search_refused",
    "invalidRelevanceLanguage": "search_refused",
    "invalidSearchFilter": "search_refused",
}
KINDS: dict[str, type[ApiError]] = {
    "quotaExceeded": QuotaExceeded,
    "dailyLimitExceeded": QuotaExceeded,
    "keyInvalid": BadKey,
    "keyExpired": BadKey,
    "accessNotConfigured": BadKey,
    "SERVICE_DISABLED": BadKey,
    "rateLimitExceeded": Transient,
    "userRateLimitExceeded": Transient,
    "processingFailure": Transient,
    "invalidPageToken": TokenRefused,
    "commentNotFound": ThreadDeleted,
    "commentThreadNotFound": ThreadDeleted,
    **dict.fromkeys(UNAVAILABLE_CODES, Unavailable),
}
PER_DAY = re.compile(r"per[ _-]?day|\bdaily\b", re.IGNORECASE)
LINE_LENGTH = 240


def error_for(status: int, body: bytes, secrets: Iterable[str] = ()) -> ApiError:
    """Return the error that a failed response stands for, with `secrets` kept out of it."""
    try:
        document = json.loads(body)
    except (ValueError, RecursionError):
        line = f"HTTP {status} notJson: the body is not JSON"
        return (BadKey if status == 401 else Transient)(line, status=status, reason="notJson")
    error = document.get("error") if isinstance(document, dict) else None
    error = error if isinstance(error, dict) else {}
    kind, reason = _classify(status, error)
    if reason not in KINDS:
        reason = one_line(reason, secrets)
    message = one_line(str(error.get("message", "")), secrets)
    line = f"HTTP {status} {reason}: {message}".removesuffix(": ")
    return kind(line, status=status, reason=reason)


def one_line(text: str, secrets: Iterable[str] = ()) -> str:
    """Make another program's message fit for a log or a database."""
    for secret in filter(None, secrets):
        text = text.replace(secret, "[hidden]")
    printable = "".join(char if char.isprintable() else " " for char in text)
    return " ".join(printable.split())[:LINE_LENGTH]


def _classify(status: int, error: dict[str, Any]) -> tuple[type[ApiError], str]:
    reasons = _reasons(error.get("details")) + _reasons(error.get("errors"))
    first = reasons[0] if reasons else "unknown"
    if status == 401:
        return BadKey, first
    if status >= 500 or status == 408:
        return Transient, first
    known = ((kind, reason) for reason in reasons if (kind := _kind(reason, error)))
    kind, reason = (Transient, first) if status == 429 else next(known, (Unexpected, first))
    # A reason with a meaning of its own stands, since its message may quote any id or name.
    is_limit = status in (403, 429) and kind in (Transient, Unexpected)
    return (QuotaExceeded if is_limit and _names_daily_limit(error, reasons) else kind), reason


def _kind(reason: str, error: dict[str, Any]) -> type[ApiError] | None:
    if reason.startswith(("API_KEY_", "CONSUMER_")):
        return BadKey
    if reason == "forbidden" and "unregistered callers" in str(error.get("message")):
        return BadKey  # no key arrived, which must not pass for a members-only video
    if reason == "forbidden" and error.get("details"):
        return None
    return KINDS.get(reason)


def _names_daily_limit(error: dict[str, Any], reasons: list[str]) -> bool:
    # The limit is named in the message or in the metadata of a detail.
    return "dailyLimitExceeded" in reasons or bool(PER_DAY.search(str(error)))


def _reasons(entries: object) -> list[str]:
    if not isinstance(entries, list):
        return []
    return [str(each["reason"]) for each in entries if isinstance(each, dict) and "reason" in each]
