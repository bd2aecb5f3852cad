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
    shorts: Sequence[FakeVideo] = ()  # those of its videos that are on this tab
    streams: Sequence[FakeVideo] = ()

    @property
    def uploads(self) -> FakePlaylist:
        return FakePlaylist(f"UU{self.id[2:]}", self.videos, f"Uploads from {self.title}")

    @property
    def lists(self) -> list[FakePlaylist]:
        """Its uploads, and those of each tab. An empty one is not found."""
        shorts = FakePlaylist(f"UUSH{self.id[2:]}", self.shorts, "Short videos")
        streams = FakePlaylist(f"UULV{self.id[2:]}", self.streams, "Live streams")
        return [each for each in (self.uploads, shorts, streams) if each.videos]
