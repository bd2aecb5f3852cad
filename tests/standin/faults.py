"""Everything that the real API is known to do wrong, and when the stand-in does it."""

import random
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum, auto

from downloads.demo.standin import messages, paging
from downloads.demo.standin.messages import Response, error_response

REPEATED_ITEMS = 3


@dataclass(slots=True)
class Request(messages.Request):
    start: float  # by time.monotonic()
    end: float | None = None  # None until it is answered
    headers: dict[str, str] = field(default_factory=dict, repr=False)  # names in lower case
    client_port: int = 0  # tells connections apart

    @property
    def key(self) -> str:
        return self.headers.get("x-goog-api-key") or self.params.get("key", "")


class Fault(Enum):
    QUOTA_EXCEEDED = auto()
    DAILY_LIMIT = auto()
    DAILY_LIMIT_429 = auto()
    SEARCHES_ENDED = auto()
    KEY_INVALID = auto()
    KEY_INVALID_LEGACY = auto()
    KEY_BLOCKED = auto()
    KEY_MISSING = auto()
    UNAUTHORIZED = auto()
    PROJECT_SUSPENDED = auto()
    SERVICE_DISABLED = auto()
    ACCESS_NOT_CONFIGURED = auto()
    SERVER_ERROR = auto()
    TOO_MANY_REQUESTS = auto()
    RATE_LIMIT = auto()
    USER_RATE_LIMIT = auto()
    PROCESSING_FAILURE = auto()
    INVALID_TOKEN = auto()
    COMMENT_NOT_FOUND = auto()
    COMMENTS_DISABLED = auto()
    MEMBERS_ONLY = auto()
    VIDEO_NOT_FOUND = auto()
    PLAYLIST_NOT_FOUND = auto()
    PLAYLIST_CLOSED = auto()
    CHANNEL_CLOSED = auto()
    UNKNOWN_REASON = auto()

    CUT_CONNECTION = auto()
    CUT_BODY = auto()
    STALL = auto()  # no answer until the client hangs up or the stand-in stops
    TRICKLE = auto()  # a body that comes byte by byte, and never ends
    TRICKLE_HEADERS = auto()
    NOT_JSON = auto()
    WRONG_SHAPE = auto()

    EMPTY_PAGE = auto()  # no items and no token, before the real end
    EMPTY_LIST = auto()  # the same on any page, the first one too
    GAP_PAGE = auto()  # no items, but a token that goes on
    LOST_PAGE = auto()  # no items, and a token that goes on after them
    SHORT_PAGE = auto()
    THINNED_PAGE = auto()  # half of the items, and a token that goes on after all of them
    CUT_PAGE = auto()  # half of the items, and no token
    SELF_TOKEN = auto()  # the next token is the one that was sent
    DUPLICATES = auto()  # the page begins with the end of the one before
    REVERSED_PAGE = auto()


RESPONSES = {
    Fault.QUOTA_EXCEEDED: error_response(403, "quotaExceeded", "The quota is used up."),
    Fault.DAILY_LIMIT: error_response(403, "dailyLimitExceeded", "The day's limit is reached."),
    Fault.DAILY_LIMIT_429: error_response(429, "rateLimitExceeded", "Over 'Queries per day'."),
    Fault.SEARCHES_ENDED: error_response(
        429, "rateLimitExceeded", "Over 'Search Queries per day'."
    ),
    Fault.KEY_INVALID: error_response(400, "badRequest", "Not a valid key.", "API_KEY_INVALID"),
    Fault.KEY_INVALID_LEGACY: error_response(400, "keyInvalid", "Not a valid key."),
    Fault.KEY_BLOCKED: error_response(403, "forbidden", "Blocked.", "API_KEY_SERVICE_BLOCKED"),
    Fault.KEY_MISSING: error_response(403, "forbidden", "Closed to unregistered callers."),
    Fault.UNAUTHORIZED: error_response(401, "authError", "The credentials are not valid."),
    Fault.PROJECT_SUSPENDED: error_response(403, "forbidden", "Suspended.", "CONSUMER_SUSPENDED"),
    Fault.SERVICE_DISABLED: error_response(
        403, "accessNotConfigured", "The API is switched off.", "SERVICE_DISABLED"
    ),
    Fault.ACCESS_NOT_CONFIGURED: error_response(403, "accessNotConfigured", "The API is off."),
    Fault.SERVER_ERROR: error_response(503, "backendError", "The backend failed."),
    Fault.TOO_MANY_REQUESTS: error_response(429, "rateLimitExceeded", "Over 'Queries per minute'."),
    Fault.RATE_LIMIT: error_response(403, "rateLimitExceeded", "Too many requests."),
    Fault.USER_RATE_LIMIT: error_response(403, "userRateLimitExceeded", "Too many requests."),
    Fault.PROCESSING_FAILURE: error_response(400, "processingFailure", "Could not process this."),
    Fault.INVALID_TOKEN: messages.INVALID_TOKEN,
    Fault.COMMENT_NOT_FOUND: messages.COMMENT_NOT_FOUND,
    Fault.COMMENTS_DISABLED: messages.COMMENTS_DISABLED,
    Fault.MEMBERS_ONLY: messages.MEMBERS_ONLY,
    Fault.VIDEO_NOT_FOUND: messages.VIDEO_NOT_FOUND,
    Fault.PLAYLIST_NOT_FOUND: messages.PLAYLIST_NOT_FOUND,
    Fault.PLAYLIST_CLOSED: error_response(403, "playlistItemsNotAccessible", "Not open to you."),
    Fault.CHANNEL_CLOSED: error_response(403, "channelForbidden", "Not open to you."),
    Fault.UNKNOWN_REASON: error_response(403, "somethingNew", "Nobody has seen this before."),
    # The handler fails to deliver these five, each in its own way.
    Fault.CUT_CONNECTION: Response(200, b""),
    Fault.CUT_BODY: Response(200, b'{"items": []}'),
    Fault.STALL: Response(200, b""),
    Fault.TRICKLE: Response(200, b""),
    Fault.TRICKLE_HEADERS: Response(200, b""),
    Fault.NOT_JSON: Response(200, b"<h1>Try again</h1>", ("Content-Type: text/html",)),
    Fault.WRONG_SHAPE: Response(200, b'{"items": "not a list"}'),
}
# These can only strike a request for a later page, so they wait for one.
NEED_A_TOKEN = {Fault.INVALID_TOKEN, Fault.EMPTY_PAGE, Fault.SELF_TOKEN, Fault.DUPLICATES}
# A client that retries loses nothing to these. A stall would cost it a whole time-out.
PASSING = (
    Fault.SERVER_ERROR,
    Fault.TOO_MANY_REQUESTS,
    Fault.RATE_LIMIT,
    Fault.USER_RATE_LIMIT,
    Fault.PROCESSING_FAILURE,
    Fault.CUT_CONNECTION,
    Fault.CUT_BODY,
    Fault.NOT_JSON,
    Fault.WRONG_SHAPE,
    Fault.EMPTY_PAGE,
    Fault.GAP_PAGE,
    Fault.LOST_PAGE,
    Fault.SHORT_PAGE,
    Fault.DUPLICATES,
)


@dataclass
class Injection:
    fault: Fault | Response
    resource: str | None
    after: int
    times: int | None
    when: Callable[[Request], bool] | None
    seen: int = 0

    def matches(self, request: Request) -> bool:
        return (
            self.resource in (None, request.resource)
            and _can_strike(self.fault, request)
            and (self.when is None or self.when(request))
        )

    def take_turn(self) -> bool:
        """Count a matching request, and say whether the fault strikes it."""
        self.seen += 1
        turn = self.seen - self.after
        return turn > 0 and (self.times is None or turn <= self.times)


class FaultPlan:
    def __init__(self) -> None:
        self.injections: list[Injection] = []
        self.rate = 0.0
        self.random = random.Random(0)
        self._lock = threading.Lock()

    def fault_for(self, request: Request) -> Fault | Response | None:
        for injection in tuple(self.injections):
            if injection.matches(request):  # outside the lock, as a test's `when` may block
                with self._lock:
                    if injection.take_turn():
                        return injection.fault
        if self.rate and self.random.random() < self.rate:
            return self.random.choice([each for each in PASSING if _can_strike(each, request)])
        return None


def _can_strike(fault: Fault | Response, request: Request) -> bool:
    return bool(request.token) or fault not in NEED_A_TOKEN


class SpoilingPager(paging.Pager):
    """Sets the traps that the real API sets with pages. A token works only in its own epoch."""

    def __init__(self, request: Request, fault: Fault | None, epoch: int) -> None:
        super().__init__(request)
        self.fault, self.epoch = fault, epoch

    def window(self, scope: str, total: int, *, default: int, most: int) -> paging.Window:
        window = super().window(f"{self.epoch}/{scope}", total, default=default, most=most)
        if self.fault in (Fault.EMPTY_PAGE, Fault.EMPTY_LIST):
            return window._replace(positions=range(0), next_token="")
        if self.fault is Fault.SELF_TOKEN:
            return window._replace(next_token=self.request.token)
        token = "" if self.fault is Fault.CUT_PAGE else window.next_token
        return window._replace(positions=self._served(window.positions), next_token=token)

    def _served(self, positions: range) -> range:
        if self.fault is Fault.LOST_PAGE:
            return range(0)
        if self.fault in (Fault.THINNED_PAGE, Fault.CUT_PAGE):
            return positions[: (len(positions) + 1) // 2]
        return positions[::-1] if self.fault is Fault.REVERSED_PAGE else positions

    def _positions(self, start: int, size: int, total: int) -> range:
        if self.fault is Fault.DUPLICATES:
            start = max(0, start - min(REPEATED_ITEMS, size - 1))
        elif self.fault is Fault.SHORT_PAGE:
            size = max(1, min(size, total - start) // 2)
        elif self.fault is Fault.GAP_PAGE:
            size = 0
        return super()._positions(start, size, total)
