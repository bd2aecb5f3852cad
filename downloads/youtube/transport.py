"""One request to the API, within a budget and a deadline, directly or through a proxy."""

import io
import socket
import threading
import time
from base64 import b64encode
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from http.client import HTTPException, HTTPResponse
from ipaddress import ip_address
from typing import Any, NamedTuple
from urllib.parse import unquote, unquote_to_bytes, urlencode, urlsplit

import urllib3
from urllib3 import exceptions
from urllib3.connection import HTTPConnection, HTTPSConnection

from downloads.youtube import errors

# Google compresses only for a User-Agent that holds the word "gzip".
HEADERS = {"Accept-Encoding": "gzip", "User-Agent": "threadsheet (gzip)"}
CONNECT_ERRORS = (exceptions.ConnectTimeoutError, exceptions.ProxyError)
# Any other request costs a unit, even if it fails.
FREE = (errors.BadKey, errors.Closed, errors.QuotaExceeded, errors.Unreachable)

CONNECTIONS = 8  # And so, requests in flight.


class Transport:
    """Kept-alive connections to one API, for any number of threads."""

    def __init__(self, base_url: str, key: str, proxy: str = "") -> None:
        self.budget = Budget()
        self.search_budget = Budget()  # Searches cost no units, and are counted apart.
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
        """`timeout` covers the whole request, from connecting to the body's last byte."""
        with (self.search_budget if resource == "search" else self.budget).request(payer):
            try:
                response = self._send(f"{self._base_url}/{resource}?{urlencode(params)}", timeout)
            except exceptions.HTTPError as cause:
                raise self._failure(cause) from None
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
            try:
                self._manager = self._manager or pool_manager(self._base_url, self._proxy)
            except ValueError:
                line = "the addresses of the API and the proxy must be http or https URLs"
                raise errors.Unreachable(line, reason="badAddress") from None
            return self._manager

    def _failure(self, cause: exceptions.HTTPError) -> errors.ApiError | errors.Closed:
        if isinstance(cause, exceptions.ClosedPoolError):
            return errors.Closed()
        words = errors.one_line(str(cause), self._secrets)
        if isinstance(cause, CONNECT_ERRORS):
            return errors.Unreachable(f"no connection: {words}", reason="unreachable")
        reason = "timeout" if isinstance(cause, exceptions.TimeoutError) else "brokenResponse"
        return errors.Transient(f"{reason}: {words}", reason=reason)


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


class Proxy(NamedTuple):
    url: str  # without the credentials, so that no message can repeat them
    credentials: str

    @classmethod
    def parse(cls, setting: str) -> "Proxy":
        """Read `[scheme://][user:password@]host[:port]`."""
        scheme, _, rest = setting.strip().rpartition("://")
        credentials, _, address = rest.rpartition("@")
        return cls(f"{scheme or 'http'}://{address}", credentials)

    @property
    def headers(self) -> dict[str, str]:
        return {"Proxy-Authorization": f"Basic {self._token}"} if self.credentials else {}

    @property
    def secrets(self) -> list[str]:
        password = self.credentials.partition(":")[2]
        return [self._token, self.credentials, password, unquote(password)]

    @property
    def _token(self) -> str:
        return b64encode(unquote_to_bytes(self.credentials)).decode()


def is_loopback(url: str) -> bool:
    host = (urlsplit(url).hostname or "").removesuffix(".")
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")


def pool_manager(url: str, proxy: Proxy | None) -> urllib3.PoolManager:
    manager = urllib3.PoolManager(maxsize=CONNECTIONS)
    if proxy and not is_loopback(url):
        manager = urllib3.ProxyManager(proxy.url, proxy_headers=proxy.headers, maxsize=CONNECTIONS)
    pool = manager.connection_from_url(url)
    pool.ConnectionCls = _TlsConnection if pool.scheme == "https" else _PlainConnection
    return manager


class _ReaderWithDeadline(io.RawIOBase):
    """A socket's time-out starts afresh with each byte. Here all reads share one."""

    def __init__(self, sock: socket.socket, raw: io.RawIOBase) -> None:
        self._sock, self._raw = sock, raw
        self._deadline = time.monotonic() + (sock.gettimeout() or 0)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int | None:
        if (left := self._deadline - time.monotonic()) <= 0:
            raise TimeoutError
        self._sock.settimeout(left)
        return self._raw.readinto(buffer)

    def close(self) -> None:
        self._raw.close()
        super().close()


class _ResponseWithDeadline(HTTPResponse):
    def __init__(self, sock: socket.socket, *args: Any, **kwargs: Any) -> None:
        super().__init__(sock, *args, **kwargs)
        self.fp = io.BufferedReader(_ReaderWithDeadline(sock, self.fp.detach()))


class _PlainConnection(HTTPConnection):
    response_class = _ResponseWithDeadline


class _TlsConnection(HTTPSConnection):
    response_class = _ResponseWithDeadline

    def connect(self) -> None:
        """urllib3 reports a cut or stalled handshake as if the request had been sent."""
        try:
            super().connect()
        except (OSError, HTTPException, ValueError) as cause:
            raise exceptions.NewConnectionError(self, str(cause)) from cause
