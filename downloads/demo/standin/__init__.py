"""A stand-in for the YouTube Data API on loopback. tests/standin/ makes it misbehave."""

from downloads.demo.standin.changing import ChangingVideo
from downloads.demo.standin.videos import FakeChannel, FakePlaylist, FakeVideo

__all__ = ["ChangingVideo", "FakeChannel", "FakePlaylist", "FakeVideo"]
