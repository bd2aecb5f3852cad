"""The stand-in's HTTP/1.1 server. It listens on loopback only."""

import gzip
import socket
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from .messages import Delivery, Request, Response

HOST = "127.0.0.1"
PREFIX = "/youtube/v3"
TRICKLE_SECONDS = 0.05
ENDLESS_STARTS = {
    Delivery.ENDLESS_BODY: b"HTTP/1.1 200 OK\r\nContent-Length: 1000000\r\n\r\n",
    Delivery.ENDLESS_HEADERS: b"HTTP/1.1 200 OK\r\nPadding:",
}


class Server(ThreadingTCPServer):
    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = 128

    def __init__(
        self,
        port: int,
        answer: Callable[[Request], Response],
        finish: Callable[[Request], None],
    ) -> None:
        """`finish` is called just before a response is sent, and may delay it."""
        super().__init__((HOST, port), Handler)
        self.answer = answer
        self.finish = finish
        self._connections: set[socket.socket] = set()

    def process_request(self, request: Any, client_address: Any) -> None:
        self._connections.add(request)
        super().process_request(request, client_address)

    def shutdown_request(self, request: Any) -> None:
        self._connections.discard(request)
        super().shutdown_request(request)

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):  # clients may hang up at any time
            super().handle_error(request, client_address)

    def server_close(self) -> None:
        super().server_close()
        for connection in self._connections.copy():
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Server

    def do_GET(self) -> None:
        request = self._read()
        response = self.server.answer(request)
        head, body = self._encode(response)
        if response.delivery is Delivery.NEVER:
            self.rfile.read(1)
        self.server.finish(request)
        if response.delivery is Delivery.WHOLE:
            self.wfile.write(head + body)
            return
        if response.delivery is Delivery.HALF:
            self.wfile.write(head + body[: len(body) // 2])
        if start := ENDLESS_STARTS.get(response.delivery):
            self._trickle(start)
        self.close_connection = True

    def _trickle(self, start: bytes) -> None:
        """Ends with a ConnectionError, once the client hangs up or the stand-in stops."""
        self.wfile.write(start)
        while True:
            time.sleep(TRICKLE_SECONDS)
            self.wfile.write(b" ")

    def _read(self) -> Request:
        start, url = time.monotonic(), urlsplit(self.path)
        return Request(
            resource=url.path.removeprefix(f"{PREFIX}/"),
            params=dict(parse_qsl(url.query)),
            start=start,
            headers={name.lower(): value for name, value in self.headers.items()},
            client_port=self.client_address[1],
        )

    def _encode(self, response: Response) -> tuple[bytes, bytes]:
        body, headers = response.body, list(response.headers)
        if all("gzip" in self.headers.get(name, "") for name in ("Accept-Encoding", "User-Agent")):
            body = gzip.compress(body, compresslevel=1, mtime=0)
            headers.append("Content-Encoding: gzip")
        phrase = self.responses.get(response.status, ("Unknown",))[0]
        lines = [f"HTTP/1.1 {response.status} {phrase}", f"Content-Length: {len(body)}", *headers]
        return "\r\n".join([*lines, "", ""]).encode(), body
