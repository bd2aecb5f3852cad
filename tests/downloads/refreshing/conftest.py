import pytest

from downloads.demo.standin import ChangingVideo
from tests.mail_server import give_confirmed_address

EVERYTHING = {"downloads": "on", "digests": "on"}


@pytest.fixture(autouse=True)
def clear_of_the_reset(morning):
    """Every test here starts in the morning."""


@pytest.fixture
def video(api):
    """Three pages. Every tenth thread has eight replies, which cost a request."""
    video = ChangingVideo("testVideo01", 250, replies=lambda index: {0: 8, 1: 2}.get(index % 10, 0))
    api.add(video)
    return video


@pytest.fixture
def subscribe(smtp, signed_in):
    def subscribe(user, choice=EVERYTHING):
        give_confirmed_address(user)
        client = signed_in(user)
        response = client.post("/accounts/mails/", choice)
        assert response.status_code == 302
        return client

    return subscribe
