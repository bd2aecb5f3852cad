import pytest

from downloads.models import Video
from social.cache.store import breaker
from tests.faults.conftest import processes, start_method  # noqa: F401


@pytest.fixture(autouse=True)
def _fresh_breaker():
    breaker.__init__()
    yield
    breaker.__init__()


@pytest.fixture
def clip(site):
    return Video.objects.create(youtube_id="likedVideo1", title="A video")
