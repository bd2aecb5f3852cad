"""The stand-in's HTTP server, which listens on loopback only, and can be made to misbehave."""

import gzip
import socket
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any, Self
from urllib.parse import parse_qsl, urlsplit

from downloads.demo.standin.catalog import Catalog
from downloads.demo.standin.faults import RESPONSES, Fault, FaultPlan, Injection
from downloads.demo.standin.messages import Delivery, Rejection, Request, Response, json_response
from downloads.demo.standin.paging import Pager
from downloads.demo.standin.videos import FakeChannel, FakePlaylist, FakeVideo

STOP_CHECK_SECONDS = 0.02

HOST = "127.0.0.1"
PREFIX = "/youtube/v3"
TRICKLE_SECONDS = 0.05
ENDLESS_STARTS = {
    Delivery.ENDLESS_BODY: b"HTTP/1.1 200 OK\r\nContent-Length: 1000000\r\n\r\n",
    Delivery.ENDLESS_HEADERS: b"HTTP/1.1 200 OK\r\nPadding:",
}


class StandIn:
    """The stand-in listens from the moment it is built, and answers once it is started."""

    def __init__(
        self,
        videos: Iterable[FakeVideo] = (),
        *,
        channels: Iterable[FakeChannel] = (),
        playlists: Iterable[FakePlaylist] = (),
        latency: float = 0.0,
        key: str | None = None,
        quota: int | None = None,
        port: int = 0,
        log_requests: bool = True,
    ) -> None:
        self.latency = latency  # seconds for a whole response, the work of building it included
        self.key = key  # None accepts any
        self.quota = quota  # the units left, counting down; None is no limit
        self.log_requests = log_requests
        self.before_answering: Callable[[], None] = lambda: None  # one call at a time
        self.requests: list[Request] = []
        self._counts: Counter[str] = Counter()
        self._catalog = Catalog()
        self._faults = FaultPlan()
        self._token_epoch = 0
        self._lock = threading.Lock()
        self._serving = False
        self._server = Server(port, self._answer, self._finish)
        self.port: int = self._server.server_address[1]
        self.url = f"http://{HOST}:{self.port}{PREFIX}"
        self.add(*channels, *playlists, *videos)

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()

    def start(self) -> None:
        """Serve from a background thread. After `stop()`, this takes the same port again."""
        if not self._serving:
            threading.Thread(target=self._prepare(), name="stand-in", daemon=True).start()

    def serve_forever(self) -> None:
        """Serve from this thread, as in a process of its own."""
        self._prepare()()

    def stop(self) -> None:
        """Refuse new connections and cut the open ones, as a lost network would."""
        if self._serving:
            self._serving = False
            self._server.shutdown()
        self._server.server_close()

    def add(self, *things: FakeVideo | FakePlaylist | FakeChannel) -> None:
        """Serve these too, with the videos they hold, in place of any with the same id."""
        for thing in things:
            self._catalog.add(thing)

    def count(self, resource: str | None = None) -> int:
        """Count the requests received so far, whether or not they were logged."""
        with self._lock:
            return self._counts[resource] if resource else self._counts.total()

    def expire_tokens(self) -> None:
        """Refuse every page token given out so far."""
        self._token_epoch += 1

    def inject(
        self,
        fault: Fault | Response,
        resource: str | None = None,
        *,
        after: int = 0,
        times: int | None = 1,
        when: Callable[[Request], bool] | None = None,
    ) -> None:
        """Let `after` matching requests pass, then spoil the next `times` (None: all of them).

        Where several faults match, the one injected first strikes, and the others wait.
        """
        self._faults.injections.append(Injection(fault, resource, after, times, when))

    def inject_randomly(self, rate: float, seed: int = 0) -> None:
        """Spoil this share of all requests with faults that a retry gets past."""
        self._faults.random.seed(seed)
        self._faults.rate = rate

    def clear_faults(self) -> None:
        self._faults = FaultPlan()

    def _prepare(self) -> Callable[[], None]:
        if self._server.fileno() < 0:
            self._server = Server(self.port, self._answer, self._finish)
        self._serving = True
        return partial(self._server.serve_forever, STOP_CHECK_SECONDS)

    def _answer(self, request: Request) -> Response:
        self._record(request)
        fault = self._admit(request) or self._faults.fault_for(request)
        if isinstance(fault, Response):
            return fault
        if fault and fault in RESPONSES:
            return RESPONSES[fault]
        try:
            pager = Pager(request, fault, self._token_epoch)
            return json_response(self._catalog.answer(request, pager))
        except Rejection as refusal:
            return refusal.response

    def _record(self, request: Request) -> None:
        with self._lock:
            self.before_answering()
            self._counts[request.resource] += 1
            if self.log_requests:
                self.requests.append(request)

    def _admit(self, request: Request) -> Fault | None:
        """Check the key and charge a unit."""
        if self.key is not None and request.key != self.key:
            return Fault.KEY_INVALID if request.key else Fault.KEY_MISSING
        with self._lock:
            if self.quota is not None:
                if self.quota <= 0:
                    return Fault.QUOTA_EXCEEDED
                self.quota -= 1
        return None

    def _finish(self, request: Request) -> None:
        if (left := request.start + self.latency - time.monotonic()) > 0:
            time.sleep(left)
        request.end = time.monotonic()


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
        """Send blanks until the client hangs up or the stand-in stops, which raises an error."""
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
