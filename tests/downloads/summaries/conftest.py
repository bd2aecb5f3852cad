import pytest

from downloads.demo import samples
from tests.downloads.api.conftest import script  # noqa: F401 - a fixture
from tests.downloads.comments.conftest import client  # noqa: F401 - a fixture
from tests.downloads.refreshing.conftest import subscribe  # noqa: F401 - a fixture
from tests.helpers import exported


@pytest.fixture
def review(api, owner):
    """The demo's video, which has something for each summary."""
    api.add(samples.REVIEW)
    return exported(owner, samples.REVIEW)
