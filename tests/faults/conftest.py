import pytest
from django.db import connection

from tests.faults.processes import Processes, this_installation


@pytest.fixture
def start_method():
    """Each half of the suite tries one kind of worker: a laptop's, then a Linux server's."""
    return "spawn" if connection.vendor == "sqlite" else "fork"


@pytest.fixture
def processes(api, tmp_path, start_method):
    """Commands on the test's own installation. pytest shows their logs if the test fails."""
    environment = this_installation() | {
        "DJANGO_SETTINGS_MODULE": "tests.faults.settings",
        "TEST_START_METHOD": start_method,
    }
    with Processes(tmp_path, **environment) as started:
        yield started
    print(started.logs())
