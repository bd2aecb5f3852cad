from datetime import UTC, datetime

import pytest

from downloads import clock
from tests.helpers import add_video


@pytest.fixture
def morning(site, travel):
    """Far from the quota's reset, and from the release of its reserve."""
    travel(to=datetime(2027, 1, 12, 17, tzinfo=UTC))
    return clock.now()


@pytest.fixture
def video(api, settings):
    settings.QUEUE_SLICE_SECONDS = 0  # One page a slice.
    return add_video(api, 350)
