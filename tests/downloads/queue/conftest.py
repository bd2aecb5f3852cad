import pytest

from tests.helpers import add_video


@pytest.fixture
def video(api, settings):
    settings.QUEUE_SLICE_SECONDS = 0  # One page a slice.
    return add_video(api, 350)
