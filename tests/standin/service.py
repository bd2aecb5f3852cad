"""A stand-in that can be stopped, started again, watched and made to misbehave."""

import socket
import ssl
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from typing import Any, Self

from downloads.demo.standin import FakeChannel, FakePlaylist, FakeVideo, service
from downloads.demo.standin.catalog import Catalog
from downloads.demo.standin.messages import Response
from tests.standin.faults import RESPONSES, Fault, FaultPlan, Injection, Request, SpoilingPager

TRICKLE_SECONDS = 0.05
ENDLESS_STARTS = {
    Fault.TRICKLE: b"HTTP/1.1 200 OK\r\nContent-Length: 1000000\r\n\r\n",
    Fault.TRICKLE_HEADERS: b"HTTP/1.1 200 OK\r\nPadding:",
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
        searches: int | None = 100,
        port: int = 0,
        log_requests: bool = True,
    ) -> None:
        self.latency = latency  # seconds for a whole response, the work of building it included
        self.key = key  # None accepts any
        self.quota = quota  # the units left, counting down; None is no limit
        self.searches = searches  # likewise, for the calls that have a quota of their own
        self.log_requests = log_requests
        self.requests: list[Request] = []
        self._counts: Counter[str] = Counter()
        self._catalog = Catalog()
        self._faults = FaultPlan()
        self._token_epoch = 0
        self._lock = threading.Lock()
        self._serving = False
        self._server = Server(self, port)
        self.port: int = self._server.server_address[1]
        self.url = self._server.url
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

    def use_tls(self, context: ssl.SSLContext) -> None:
        """Call this before `start()`."""
        self._server.socket = context.wrap_socket(self._server.socket, server_side=True)
        self.url = self.url.replace("http", "https")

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
            self._server = Server(self, self.port)
        self._serving = True
        return partial(self._server.serve_forever, service.STOP_CHECK_SECONDS)

    def _answer(self, request: Request) -> tuple[Response, Fault | None]:
        self._record(request)
        fault = self._admit(request) or self._faults.fault_for(request)
        if isinstance(fault, Response):
            return fault, None
        pager = SpoilingPager(request, fault, self._token_epoch)
        return RESPONSES.get(fault) or self._catalog.answer(request, pager), fault

    def _record(self, request: Request) -> None:
        with self._lock:
            self._counts[request.resource] += 1
            if self.log_requests:
                self.requests.append(request)

    def _admit(self, request: Request) -> Fault | None:
        """Check the key and charge a unit or a search."""
        if self.key is not None and request.key != self.key:
            return Fault.KEY_INVALID if request.key else Fault.KEY_MISSING
        with self._lock:
            if request.resource == "search":
                if self.searches == 0:
                    return Fault.SEARCHES_ENDED
                self.searches = self.searches and self.searches - 1
            elif self.quota is not None:
                if self.quota <= 0:
                    return Fault.QUOTA_EXCEEDED
                self.quota -= 1
        return None

    def _finish(self, request: Request) -> None:
        if (left := request.start + self.latency - time.monotonic()) > 0:
            time.sleep(left)
        request.end = time.monotonic()


class Server(service.Server):
    allow_reuse_address = True

    def __init__(self, stand_in: StandIn, port: int) -> None:
        # Set first, since a port that is taken ends in `server_close`.
        self._connections: set[socket.socket] = set()
        super().__init__(stand_in._catalog, port=port)
        self.RequestHandlerClass = Handler
        self.stand_in = stand_in

    def process_request(self, request: Any, client_address: Any) -> None:
        self._connections.add(request)
        super().process_request(request, client_address)

    def shutdown_request(self, request: Any) -> None:
        self._connections.discard(request)
        super().shutdown_request(request)

    def server_close(self) -> None:
        super().server_close()
        for connection in self._connections.copy():
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)


class Handler(service.Handler):
    def do_GET(self) -> None:
        request = self.read_request()
        response, fault = self.server.stand_in._answer(request)
        head, body = self.encode(response)
        if fault is Fault.STALL:
            self.rfile.read(1)
        self.server.stand_in._finish(request)
        if fault is Fault.CUT_BODY:
            self.wfile.write(head + body[: len(body) // 2])
        elif start := ENDLESS_STARTS.get(fault):
            self._trickle(start)
        elif fault not in (Fault.STALL, Fault.CUT_CONNECTION):
            self.wfile.write(head + body)
            return
        self.close_connection = True

    def _trickle(self, start: bytes) -> None:
        """Send blanks until the client hangs up or the stand-in stops, which raises an error."""
        self.wfile.write(start)
        while True:
            time.sleep(TRICKLE_SECONDS)
            self.wfile.write(b" ")

    def read_request(self) -> Request:
        start, asked = time.monotonic(), super().read_request()
        headers = {name.lower(): value for name, value in self.headers.items()}
        port = self.client_address[1]
        return Request(asked.resource, asked.params, start, headers=headers, client_port=port)
