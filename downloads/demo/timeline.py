"""Lets comments come and go in the demo. Every process works out the same ones from the clock."""

from datetime import UTC, datetime, timedelta
from random import Random

from django.conf import settings

from downloads.demo import samples
from downloads.demo.standin import FakePlaylist
from downloads.demo.standin.service import Server

# So many things happened in the hours before the demo's first start. Its watch finds them.
HEAD_START = 24
# The nth after those comes at n² times this, so a demo that is kept for a year stays small.
PACE = timedelta(seconds=4)


def stand_in() -> Server:
    """Make the demo's stand-in, not yet started, and point this process at it."""
    api = samples.demo_api()
    api.before_answering = Timeline(api).catch_up
    settings.YOUTUBE_API_URL = api.url
    return api


class Timeline:
    def __init__(self, api: Server) -> None:
        self.videos = samples.diary()
        self.began = _first_start()
        self.dice = Random(1)
        self.step = -HEAD_START
        api.catalog.add(FakePlaylist(samples.DIARY_ID, self.videos, "Allotment diary (made up)"))

    def catch_up(self) -> None:
        while (moment := self._time_of(self.step)) <= datetime.now(UTC):
            self.dice.choice(self.videos).change_at_random(self.dice, at=moment)
            self.step += 1

    def _time_of(self, step: int) -> datetime:
        return self.began + (timedelta(minutes=20) * step if step < 0 else PACE * step**2)


def _first_start() -> datetime:
    mark = settings.DATA_DIR / "first-start"
    if not mark.exists():
        mark.touch()
    return datetime.fromtimestamp(mark.stat().st_mtime, UTC)
