"""urllib3's connections, with a deadline for the whole response."""

import io
import socket
import time
from http.client import HTTPException, HTTPResponse
from typing import Any

import urllib3
from urllib3.connection import HTTPConnection, HTTPSConnection
from urllib3.exceptions import NewConnectionError

from .proxy import Proxy, is_loopback

CONNECTIONS = 12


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
