"""A stand-in for the YouTube Data API on loopback, for the demo, the tests and the benchmarks."""

from .changing import ChangingVideo
from .faults import Fault
from .messages import Request, Response
from .playlists import FakeChannel, FakePlaylist
from .service import StandIn
from .videos import FakeVideo

__all__ = [
    "ChangingVideo",
    "FakeChannel",
    "FakePlaylist",
    "FakeVideo",
    "Fault",
    "Request",
    "Response",
    "StandIn",
]
