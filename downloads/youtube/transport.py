"""One request to the API, within a budget: its body comes back, or an `ApiError` is raised."""

import threading
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from urllib.parse import urlencode

import urllib3
from urllib3 import exceptions

from .connections import CONNECTIONS, Proxy, pool_manager
from .errors import (
    ApiError,
    BadKey,
    Closed,
    OverBudget,
    QuotaExceeded,
    Transient,
    Unreachable,
    error_for,
    one_line,
)

# Google compresses only for a User-Agent that holds the word "gzip".
HEADERS = {"Accept-Encoding": "gzip", "User-Agent": "threadsheet (gzip)"}
CONNECT_ERRORS = (exceptions.ConnectTimeoutError, exceptions.ProxyError)
# Any other request costs a unit, even if it fails.
FREE = (BadKey, Closed, QuotaExceeded, Unreachable)


class Transport:
    """Kept-alive connections to one API, for any number of threads."""

    def __init__(self, base_url: str, key: str, proxy: str = "") -> None:
        self.budget = Budget()
        self.closed = threading.Event()
        self._base_url = base_url.rstrip("/")
        self._key = key.strip()
        self._proxy = Proxy.parse(proxy) if proxy.strip() else None
        self._secrets = [self._key, *(self._proxy.secrets if self._proxy else ())]
        self._lock = threading.Lock()
        self._manager: urllib3.PoolManager | None = None

    def get(
        self, resource: str, params: Mapping[str, str], timeout: float, payer: int | None
    ) -> bytes:
        """`timeout` is for all of it, from connecting to the body's last byte."""
        with self.budget.request(payer):
            try:
                response = self._send(f"{self._base_url}/{resource}?{urlencode(params)}", timeout)
            except exceptions.HTTPError as cause:
                raise self._failure(cause) from None
            if response.status != 200:
                raise error_for(response.status, response.data, self._secrets)
            return response.data

    def close(self) -> None:
        self.budget.close()
        with self._lock:
            self.closed.set()
            if self._manager:
                self._manager.connection_from_url(self._base_url).close()

    def _send(self, url: str, timeout: float) -> urllib3.BaseHTTPResponse:
        manager = self._connections()
        if not self._key:
            line = "no key is stored, or SECRET_KEY has changed since, so that it cannot be read"
            raise BadKey(line, reason="keyMissing")
        if not (self._key.isascii() and self._key.isprintable()):
            raise BadKey("the key holds characters that no API key has", reason="keyInvalid")
        headers = {**HEADERS, "X-Goog-Api-Key": self._key}
        in_all = urllib3.Timeout(connect=timeout, read=timeout, total=timeout)
        # A redirect would carry the key to another host.
        return manager.urlopen(
            "GET", url, headers=headers, timeout=in_all, retries=False, redirect=False
        )

    def _connections(self) -> urllib3.PoolManager:
        """Made on first use, so that a bad address is reported like any other failed call."""
        with self._lock:
            if self.closed.is_set():
                raise Closed
            try:
                self._manager = self._manager or pool_manager(self._base_url, self._proxy)
            except ValueError:
                line = "the addresses of the API and the proxy must be http or https URLs"
                raise Unreachable(line, reason="badAddress") from None
            return self._manager

    def _failure(self, cause: exceptions.HTTPError) -> ApiError | Closed:
        if isinstance(cause, exceptions.ClosedPoolError):
            return Closed()
        words = one_line(str(cause), self._secrets)
        if isinstance(cause, CONNECT_ERRORS):
            return Unreachable(f"no connection: {words}", reason="unreachable")
        reason = "timeout" if isinstance(cause, exceptions.TimeoutError) else "brokenResponse"
        return Transient(f"{reason}: {words}", reason=reason)


class Budget:
    """Counts the units spent and the requests under way. Units have no limit until `allow`."""

    def __init__(self) -> None:
        self.spent = 0
        self._by_payer: Counter[int | None] = Counter()
        self._under_way = 0
        self._limit = float("inf")
        self._refusal: type[Exception] | None = None
        self._changed = threading.Condition()

    def allow(self, limit: float, *, final: bool) -> None:
        """Past `limit` units in all, requests wait for more. If it is final, they are refused."""
        self._set(limit, OverBudget if final else None)

    def close(self) -> None:
        self._set(0, Closed)

    def spent_by_payer(self) -> Counter[int | None]:
        with self._changed:
            return self._by_payer.copy()

    @contextmanager
    def request(self, payer: int | None) -> Iterator[None]:
        self._wait_for_room()
        cost = 1
        try:
            yield
        except FREE:
            cost = 0
            raise
        finally:
            with self._changed:
                self._under_way -= 1
                self.spent += cost
                self._by_payer[payer] += cost
                self._changed.notify_all()

    def _wait_for_room(self) -> None:
        with self._changed:
            while (is_over := self.spent + self._under_way >= self._limit) or self._is_full:
                if is_over and self._refusal:
                    raise self._refusal
                self._changed.wait()
            self._under_way += 1

    @property
    def _is_full(self) -> bool:
        return self._under_way >= CONNECTIONS

    def _set(self, limit: float, refusal: type[Exception] | None) -> None:
        with self._changed:
            self._limit, self._refusal = limit, refusal
            self._changed.notify_all()
