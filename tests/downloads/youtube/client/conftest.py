import pytest

from downloads.demo.standin import FakeVideo
from downloads.youtube.client import Client
from tests.standin import StandIn

KEY = "a-key-that-must-stay-secret"
NO_WAITS = (0, 0, 0, 0)
VIDEO = FakeVideo("video000001", 250, replies=lambda index: {0: 250, 1: 5, 2: 6}.get(index, 0))
BUSY = VIDEO.thread(0)


@pytest.fixture
def api():
    with StandIn([VIDEO], key=KEY) as api:
        yield api


@pytest.fixture
def client(api):
    with Client(api.url, KEY, retry_waits=NO_WAITS) as client:
        yield client
