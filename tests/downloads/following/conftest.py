import pytest

from downloads.demo.standin import ChangingVideo


@pytest.fixture(autouse=True)
def clear_of_the_reset(morning):
    """Every test here starts in the morning."""


@pytest.fixture
def video(api):
    """Three pages. Every tenth thread has eight replies, which cost a request."""
    video = ChangingVideo("testVideo01", 250, replies=lambda index: {0: 8, 1: 2}.get(index % 10, 0))
    api.add(video)
    return video
