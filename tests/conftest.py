"""The cast (owner, friend, outsider, staff), the stand-in API, and the queue's clock."""

import gc
from datetime import timedelta

import pytest
from django.core.cache import cache
from django.db import connection, connections
from django.test import Client
from django.utils import translation

from downloads import clock
from downloads.queue import turns
from downloads.youtube import proxies
from project import environment
from tests import database
from tests.mail_server import MailServer
from tests.standin import StandIn

pytest_plugins = ["tests.planning", "tests.quick"]


def pytest_collection_finish():
    """As in the product's processes, the garbage collector need not look at what is loaded."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(scope="session")
def django_db_setup(request):
    """On SQLite, it is a file in this process's own folder, where other processes can open it."""
    if connection.vendor == "sqlite":
        database.copy_migrated(connection.settings_dict["NAME"].parent)
    else:
        request.getfixturevalue("django_db_setup")  # That of pytest-django.


@pytest.fixture(scope="session")
def migrated_rows(django_db_setup, django_db_blocker):
    with django_db_blocker.unblock():
        return database.contents()


@pytest.fixture
def transactional_db(migrated_rows, django_db_blocker):
    """Replaces pytest-django's fixture, also for `live_server`, to tidy up more cheaply."""
    with django_db_blocker.unblock():
        yield
        database.restore(migrated_rows)
        connections.close_all()


@pytest.fixture
def db(transactional_db):
    """`django_user_model` asks for this fixture, and pytest-django's would flush again."""


@pytest.fixture
def site(transactional_db, settings, tmp_path):
    """An empty installation. Its writes really commit, since the queue uses threads."""
    settings.DATA_DIR = tmp_path / "data"
    settings.DATA_DIR.mkdir()
    settings.MEDIA_ROOT = settings.DATA_DIR / "files"
    cache.clear()


@pytest.fixture
def api(site, settings):
    with StandIn(key=settings.YOUTUBE_API_KEY) as stand_in:
        settings.YOUTUBE_API_URL = stand_in.url
        yield stand_in


@pytest.fixture
def far_away(monkeypatch):
    """The stand-in is reached through a proxy, although it is on loopback."""
    monkeypatch.setattr(proxies, "is_loopback", lambda url: False)


@pytest.fixture
def smtp(settings):
    server = MailServer()
    settings.EMAIL_URL = server.url
    for name, value in environment.mail_server(server.url).items():
        setattr(settings, name, value)
    server.start()
    yield server
    server.stop()


@pytest.fixture
def owner(site, django_user_model):
    return django_user_model.objects.create_user("owner", password="a password")


@pytest.fixture
def friend(site, django_user_model):
    return django_user_model.objects.create_user("friend", password="a password")


@pytest.fixture
def outsider(site, django_user_model):
    return django_user_model.objects.create_user("outsider", password="a password")


@pytest.fixture
def staff(site, django_user_model):
    return django_user_model.objects.create_superuser("staff", password="a password")


@pytest.fixture
def signed_in():
    def client_for(user):
        client = Client()
        client.force_login(user, backend="django.contrib.auth.backends.ModelBackend")
        return client

    return client_for


@pytest.fixture
def travel(monkeypatch):
    """Moves the queue's clock, which then runs on: `travel(to=moment)` or `travel(days=1)`."""
    real_now, offset = clock.now, timedelta()

    def move(to=None, **span):
        nonlocal offset
        offset = to - real_now() if to else offset + timedelta(**span)

    monkeypatch.setattr(clock, "now", lambda: real_now() + offset)
    return move


@pytest.fixture
def morning(site, travel):
    """Tomorrow's, so that it is far from the quota's reset whenever the tests run."""
    travel(to=clock.next_reset(clock.now()) + timedelta(hours=9))
    return clock.now()


@pytest.fixture(autouse=True)
def english():
    """A request leaves its language active on the thread."""
    translation.deactivate()


@pytest.fixture
def one_video_a_slice(monkeypatch):
    """As if all of a batch's videos were large, so that a test can stop between two."""
    monkeypatch.setattr(turns, "SMALL_VIDEO", -1)
