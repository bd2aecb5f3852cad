import pytest
from django.db import connection

from tests.faults.processes import Processes, this_installation


@pytest.fixture
def start_method(request):
    """A laptop's kind of worker takes long to start, so it is used where that can matter."""
    is_about_processes = request.path.stem in ("test_stopping", "test_supervisor")
    return "spawn" if is_about_processes and connection.vendor == "sqlite" else "fork"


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
