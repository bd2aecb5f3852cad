import pytest

from tests.helpers import add_video, exported
from tests.social.pages.steps import TITLE


@pytest.fixture
def export(api, owner):
    """The owner's finished export, still private."""
    return exported(owner, add_video(api, threads=2, title=TITLE))
