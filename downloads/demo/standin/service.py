"""The stand-in's HTTP server, which listens on loopback only."""

import gzip
import sys
import threading
import time
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any, Self
from urllib.parse import parse_qsl, urlsplit

from downloads.demo.standin.catalog import Catalog
from downloads.demo.standin.messages import Request, Response
from downloads.demo.standin.paging import Pager

HOST = "127.0.0.1"
PREFIX = "/youtube/v3"
STOP_CHECK_SECONDS = 0.02


class Server(ThreadingTCPServer):
    """The server listens from the moment it is built, and answers within its `with` block."""

    daemon_threads = True
    request_queue_size = 128

    def __init__(self, catalog: Catalog, latency: float = 0, port: int = 0) -> None:
        super().__init__((HOST, port), Handler)
        self.catalog = catalog
        self.latency = latency  # seconds for a whole response, the work of building it included
        self.before_answering: Callable[[], None] = lambda: None  # one call at a time
        self.url = f"http://{HOST}:{self.server_address[1]}{PREFIX}"
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=[STOP_CHECK_SECONDS], daemon=True).start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.shutdown()
        self.server_close()

    def answer(self, request: Request) -> Response:
        with self._lock:
            self.before_answering()
        return self.catalog.answer(request, Pager(request))

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):  # clients may hang up at any time
            super().handle_error(request, client_address)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Server

    def do_GET(self) -> None:
        due = time.monotonic() + self.server.latency
        head, body = self.encode(self.server.answer(self.read_request()))
        time.sleep(max(0, due - time.monotonic()))
        self.wfile.write(head + body)

    def read_request(self) -> Request:
        url = urlsplit(self.path)
        return Request(url.path.removeprefix(f"{PREFIX}/"), dict(parse_qsl(url.query)))

    def encode(self, response: Response) -> tuple[bytes, bytes]:
        body, headers = response.body, list(response.headers)
        if all("gzip" in self.headers.get(name, "") for name in ("Accept-Encoding", "User-Agent")):
            body = gzip.compress(body, compresslevel=1, mtime=0)
            headers.append("Content-Encoding: gzip")
        phrase = self.responses.get(response.status, ("Unknown",))[0]
        lines = [f"HTTP/1.1 {response.status} {phrase}", f"Content-Length: {len(body)}", *headers]
        return "\r\n".join([*lines, "", ""]).encode(), body
