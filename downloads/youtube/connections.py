"""urllib3's connections, direct or through a proxy, with a deadline for the whole response."""

import io
import socket
import time
from base64 import b64encode
from http.client import HTTPException, HTTPResponse
from ipaddress import ip_address
from typing import Any, NamedTuple
from urllib.parse import unquote, unquote_to_bytes, urlsplit

import urllib3
from urllib3.connection import HTTPConnection, HTTPSConnection
from urllib3.exceptions import NewConnectionError

CONNECTIONS = 8  # And so, requests in flight.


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
            raise NewConnectionError(self, str(cause)) from cause
