from datetime import UTC, datetime

import pytest

from downloads import clock


@pytest.fixture
def morning(site, travel):
    """Far from the quota's reset, and from the release of its reserve."""
    travel(to=datetime(2027, 1, 12, 17, tzinfo=UTC))
    return clock.now()
