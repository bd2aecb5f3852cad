"""The live test passes on a sound API, fails on an unsound one, and keeps to its units."""

import os
import subprocess
import sys

import pytest

from downloads.demo.standin import FakeChannel, FakeVideo
from project.environment import SOURCE_DIR
from tests.standin import Fault, StandIn

pytestmark = pytest.mark.slow

KEY = "the-live-key"
VIDEO = FakeVideo("testVideo01", 250, replies=lambda index: 280 * (index % 10 == 0))


@pytest.fixture
def api():
    with StandIn(channels=[FakeChannel(videos=[VIDEO])], key=KEY) as api:
        yield api


def run(api, key=KEY):
    command = [sys.executable, "-m", "tests.live", "--video", VIDEO.id]
    own = {"DJANGO_SETTINGS_MODULE": "project.settings", "YOUTUBE_API_URL": api.url}
    environment = os.environ | own | {"LIVE_API_KEY": key}
    return subprocess.run(command, env=environment, cwd=SOURCE_DIR, capture_output=True, text=True)


def units(api):
    return sum(request.key == KEY and request.resource != "search" for request in api.requests)


def test_it_passes_for_under_20_units(api):
    result = run(api)
    assert result.returncode == 0, result.stdout + result.stderr
    assert f"0 failed. {units(api)} units" in result.stdout
    assert (units(api) < 20, api.count("search")) == (True, 1)


def test_without_its_own_key_it_sends_nothing(api):
    result = run(api, key="")
    assert (result.returncode, "LIVE_API_KEY" in result.stderr, api.count()) == (2, True, 0)


@pytest.mark.parametrize(
    ("fault", "resource", "claim"),
    [
        (Fault.REVERSED_PAGE, "commentThreads", "a token leads on"),
        (Fault.CUT_PAGE, "comments", "reply pages end"),
        (Fault.UNKNOWN_REASON, "playlistItems", "unknown things are refused"),
        (Fault.EMPTY_LIST, "search", "a search finds"),
        (Fault.GAP_PAGE, None, "threads have authors"),
    ],
)
def test_it_names_the_claim_that_fails_and_still_keeps_to_its_units(api, fault, resource, claim):
    api.inject(fault, resource, times=None)
    result = run(api)
    assert (result.returncode, result.stderr) == (1, "")
    assert f"FAILED  {claim}" in result.stdout
    assert units(api) < 20
    assert KEY not in result.stdout
