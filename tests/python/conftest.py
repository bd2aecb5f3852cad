from types import SimpleNamespace

import pytest

import threadsheet
from project.accounts import tokens
from tests import database
from tests.faults.processes import this_installation
from tests.helpers import work_off


@pytest.fixture
def local(api, monkeypatch):
    """The functions, on the test's own database and stand-in."""
    for name, value in this_installation().items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.setenv("DJANGO_SETTINGS_MODULE", "project.settings")
    return threadsheet


@pytest.fixture
def remote(api, owner, live_server, monkeypatch):
    """A client of a real server. The queue is worked off whenever the client waits."""
    monkeypatch.setattr("threadsheet.site.time", SimpleNamespace(sleep=lambda seconds: work_off()))
    return threadsheet.Client(live_server.url, tokens.create(owner, "tests"))


@pytest.fixture(params=["local", "remote"])
def either(request, transactional_db):
    return request.getfixturevalue(request.param)


@pytest.fixture
def newcomer(tmp_path, monkeypatch):
    """A computer without a key, on which the demo is set up."""
    database.copy_migrated(tmp_path / "data/demo")
    monkeypatch.setenv("DATA_DIR", str(tmp_path / "data"))
    for name in ("DJANGO_SETTINGS_MODULE", "YOUTUBE_API_KEY"):
        monkeypatch.delenv(name)
