"""A stand-in for the YouTube Data API on loopback, for the demo, the tests and the benchmarks."""

from downloads.demo.standin.changing import ChangingVideo
from downloads.demo.standin.faults import Fault
from downloads.demo.standin.messages import Request, Response
from downloads.demo.standin.service import StandIn
from downloads.demo.standin.videos import FakeChannel, FakePlaylist, FakeVideo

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
