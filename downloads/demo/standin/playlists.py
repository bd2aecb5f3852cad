"""Made-up playlists and channels. A video with `private=True` makes a private entry."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass

from .videos import CHANNEL_ID, CHANNEL_TITLE, FakeVideo


@dataclass(frozen=True)
class FakePlaylist:
    id: str
    videos: Sequence[FakeVideo] = ()
    title: str = "A made-up playlist"


@dataclass(frozen=True)
class FakeChannel:
    id: str = CHANNEL_ID
    videos: Sequence[FakeVideo] = ()  # served in this order, so put the newest first
    _: KW_ONLY
    title: str = CHANNEL_TITLE
    handle: str = ""  # without the "@"
    username: str = ""

    @property
    def uploads(self) -> FakePlaylist:
        return FakePlaylist(f"UU{self.id[2:]}", self.videos, f"Uploads from {self.title}")
