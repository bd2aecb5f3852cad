"""urllib3's connections, direct or through a proxy, made to keep a deadline."""

import io
import socket
import time
from concurrent.futures import Future
from http.client import HTTPException, HTTPResponse
from typing import Any

import urllib3
from urllib3.connection import HTTPConnection, HTTPSConnection
from urllib3.contrib.socks import SOCKSConnection, SOCKSHTTPSConnection, SOCKSProxyManager
from urllib3.exceptions import NewConnectionError

from downloads.youtube.background import in_background
from downloads.youtube.proxies import Proxy


def pool_manager(url: str, proxy: Proxy | None, size: int) -> urllib3.PoolManager:
    if not proxy:
        manager = urllib3.PoolManager(maxsize=size)
    elif proxy.scheme.startswith("socks"):
        manager = SOCKSProxyManager(proxy.url, proxy.name, proxy.password, maxsize=size)
    else:
        manager = urllib3.ProxyManager(proxy.url, proxy_headers=proxy.headers, maxsize=size)
    pool = manager.connection_from_url(url)
    pool.ConnectionCls = WITH_DEADLINE[pool.ConnectionCls]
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


class _Connection(HTTPConnection):
    response_class = _ResponseWithDeadline

    def connect(self) -> None:
        """urllib3 reports a cut or stalled handshake as if the request had been sent."""
        try:
            super().connect()
        except (OSError, HTTPException, ValueError) as cause:
            raise NewConnectionError(self, str(cause)) from cause


class _TlsConnection(_Connection, HTTPSConnection):
    pass


class _SocksConnection(_Connection, SOCKSConnection):
    def _new_conn(self) -> Any:
        """PySocks starts its time-out afresh with each byte, so it is waited for from outside."""
        opening = in_background(super()._new_conn)
        try:
            return opening.result(urllib3.Timeout.resolve_default_timeout(self.timeout))
        except TimeoutError:
            opening.add_done_callback(_close_late_socket)
            raise TimeoutError("the SOCKS handshake timed out") from None


class _SocksTlsConnection(_SocksConnection, SOCKSHTTPSConnection):
    pass


def _close_late_socket(opening: Future[socket.socket]) -> None:
    if not opening.exception():
        opening.result().close()


WITH_DEADLINE: dict[type, type[HTTPConnection]] = {
    HTTPConnection: _Connection,
    HTTPSConnection: _TlsConnection,
    SOCKSConnection: _SocksConnection,
    SOCKSHTTPSConnection: _SocksTlsConnection,
}
