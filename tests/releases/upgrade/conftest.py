import fcntl
import os

import pytest

from tests.releases import history
from tests.releases.upgrade import images
from tests.releases.upgrade.installation import Installation


@pytest.fixture(scope="module", params=history.COMMITS)
def upgraded(request, tmp_path_factory, django_db_blocker):
    """What a release wrote, after today's `migrate`. Today's site runs, but no worker."""
    image = image_of(request.param, tmp_path_factory)
    with django_db_blocker.unblock(), Installation(tmp_path_factory.mktemp("copy")) as copy:
        images.load(copy, image)
        copy.start_site()
        copy.connect_this_process()
        yield copy


def image_of(storage_format, tmp_path_factory):
    """Filling and migrating are slow, so they are done once for all processes of a run."""
    shared = tmp_path_factory.getbasetemp()
    if "PYTEST_XDIST_WORKER" in os.environ:
        shared = shared.parent
    image = shared / f"format-{storage_format}"
    with image.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not image.exists():
            with Installation(tmp_path_factory.mktemp("original")) as original:
                original.fill_with_release(storage_format)
                original.manage("migrate")
                images.save(original, image)
    return image


@pytest.fixture(autouse=True)
def logs(upgraded):
    """pytest shows them if the test fails."""
    yield
    print(upgraded.processes.logs())
