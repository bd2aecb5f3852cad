import pytest

from tests.releases import history
from tests.releases.upgrade.installation import Installation


@pytest.fixture(scope="module", params=history.COMMITS, ids="format {}".format)
def upgraded(request, tmp_path_factory, django_db_blocker):
    """What a release wrote, after today's `migrate`. Today's site runs, but no worker."""
    folder = tmp_path_factory.mktemp("upgrade")
    with django_db_blocker.unblock(), Installation(folder) as installation:
        installation.fill_with_release(request.param)
        installation.manage("migrate")
        installation.start_site()
        installation.connect_this_process()
        yield installation


@pytest.fixture(autouse=True)
def logs(upgraded):
    """pytest shows them if the test fails."""
    yield
    print(upgraded.processes.logs())
