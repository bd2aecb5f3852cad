import pytest

from downloads.demo.standin import FakePlaylist, FakeVideo
from downloads.links import Kind, Link
from downloads.models.conditions import Conditions
from tests.helpers import reloaded, submit_links, work_off


@pytest.fixture
def batch_of(api, owner):
    """Of two videos, and one whose comments are off."""
    videos = [
        FakeVideo("firstVideo1", 30, title="=First | *one*"),
        FakeVideo("secondVideo", 12, title="第二个"),
        FakeVideo("closedVideo", title="Closed", comments_off=True),
    ]
    api.add(FakePlaylist("PLthreeVideos", videos))

    def make(**conditions):
        batch = submit_links(
            owner, [Link(Kind.PLAYLIST, "PLthreeVideos")], Conditions(**conditions)
        )
        work_off()
        return reloaded(batch)

    make.videos = videos
    return make
