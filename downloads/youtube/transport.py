"""One request to the API, within a budget and a deadline, directly or through a proxy."""

import re
import threading
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from urllib.parse import urlencode

import urllib3
from urllib3 import exceptions

from downloads.youtube import errors
from downloads.youtube.connections import pool_manager
from downloads.youtube.proxies import Proxy

# Google compresses only for a User-Agent that holds the word "gzip".
HEADERS = {"Accept-Encoding": "gzip", "User-Agent": "threadsheet (gzip)"}
CONNECT_ERRORS = (exceptions.ConnectTimeoutError, exceptions.ProxyError)
# Python and PySocks tell of a refused password only in words. Tinyproxy answers one with 401.
PASSWORD_REFUSED = re.compile(r"Tunnel connection failed: 40[17]|(SOCKS5|password) authentication")
# Any other request costs a unit, even if it fails.
FREE = (errors.BadKey, errors.Closed, errors.QuotaExceeded, errors.Unreachable)

CONNECTIONS = 8  # And so, requests in flight.


class Transport:
    """Kept-alive connections to one API, for any number of threads."""

    def __init__(self, base_url: str, key: str, proxy: Proxy | None = None) -> None:
        self.budget = Budget()
        self.search_budget = Budget()  # Searches cost no units, and are counted apart.
        self.closed = threading.Event()
        self._base_url = base_url.rstrip("/")
        self._key = key.strip()
        self._proxy = proxy
        self._way = f"through {proxy}" if proxy else "without a proxy"
        self._secrets = [self._key, *(proxy.secrets if proxy else ())]
        self._lock = threading.Lock()
        self._manager: urllib3.PoolManager | None = None

    def get(
        self, resource: str, params: Mapping[str, str], timeout: float, payer: int | None
    ) -> bytes:
        """`timeout` covers the whole request, from connecting to the body's last byte."""
        with (self.search_budget if resource == "search" else self.budget).request(payer):
            try:
                response = self._send(f"{self._base_url}/{resource}?{urlencode(params)}", timeout)
            except exceptions.HTTPError as cause:
                raise self._failure(cause) from None
            if response.status == 407:
                raise self._unreachable("HTTP 407", "proxyPassword")
            if response.status != 200:
                raise errors.error_for(response.status, response.data, self._secrets)
            return response.data

    def close(self) -> None:
        self.budget.close()
        self.search_budget.close()
        with self._lock:
            self.closed.set()
            if self._manager:
                self._manager.connection_from_url(self._base_url).close()

    def _send(self, url: str, timeout: float) -> urllib3.BaseHTTPResponse:
        manager = self._connections()
        if not self._key:
            line = "no key is stored, or SECRET_KEY has changed since, so that it cannot be read"
            raise errors.BadKey(line, reason="keyMissing")
        if not (self._key.isascii() and self._key.isprintable()):
            raise errors.BadKey("the key holds characters that no API key has", reason="keyInvalid")
        headers = {**HEADERS, "X-Goog-Api-Key": self._key}
        in_all = urllib3.Timeout(connect=timeout, read=timeout, total=timeout)
        # A redirect would carry the key to another host.
        return manager.urlopen(
            "GET", url, headers=headers, timeout=in_all, retries=False, redirect=False
        )

    def _connections(self) -> urllib3.PoolManager:
        """The pool is made on first use, so that a bad address fails like any other call."""
        with self._lock:
            if self.closed.is_set():
                raise errors.Closed
            if self._proxy and not self._proxy.is_usable:
                words = "it must be an http://, https://, socks5:// or socks5h:// address"
                raise self._unreachable(words, "badProxy")
            try:
                self._manager = self._manager or pool_manager(
                    self._base_url, self._proxy, CONNECTIONS
                )
            except ValueError:
                line = "the address of the API must be an http or https URL"
                raise errors.Unreachable(line, reason="badAddress") from None
            return self._manager

    def _failure(self, cause: exceptions.HTTPError) -> errors.ApiError | errors.Closed:
        if isinstance(cause, exceptions.ClosedPoolError):
            return errors.Closed()
        words = errors.one_line(str(cause), self._secrets)
        if isinstance(cause, CONNECT_ERRORS):
            is_refused = PASSWORD_REFUSED.search(str(cause))
            return self._unreachable(words, "proxyPassword" if is_refused else "unreachable")
        reason = "timeout" if isinstance(cause, exceptions.TimeoutError) else "brokenResponse"
        return errors.Transient(f"{reason} {self._way}: {words}", reason=reason)

    def _unreachable(self, words: str, reason: str) -> errors.Unreachable:
        """The line names the proxy, since only the process that tried it knows which it was."""
        return errors.Unreachable(f"no connection {self._way}: {words}", reason=reason)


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
        self._set(limit, errors.OverBudget if final else None)

    def close(self) -> None:
        self._set(0, errors.Closed)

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
