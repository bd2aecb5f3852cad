import pytest

from tests.faults.processes import Processes, this_installation


@pytest.fixture
def processes(api, tmp_path):
    """Commands on the test's own installation. pytest shows their logs if the test fails."""
    environment = this_installation() | {"DJANGO_SETTINGS_MODULE": "tests.faults.settings"}
    with Processes(tmp_path, **environment) as started:
        yield started
    print(started.logs())
