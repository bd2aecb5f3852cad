import json
import sys
from pathlib import Path

import pytest

from tests.releases import history
from tests.releases.upgrade.installation import PATIENCE, Installation

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def migrated(tmp_path_factory):
    with Installation(tmp_path_factory.mktemp("empty")) as empty:
        program = [sys.executable, Path(__file__).with_name("migrate_rare_rows.py")]
        command = empty.processes.start_program(program, PYTHONPATH=history.CHECKOUT)
        assert command.wait(PATIENCE) == 0, command.output
    return json.loads(command.output.splitlines()[-1])


def test_a_batchs_partial_videos_keep_their_comments_until_they_expire(migrated):
    """An expired task is never due again, so what it held would be kept for ever."""
    assert migrated["held"] == {"copied": [7, True], "retried": [7, True]}


def test_a_copy_far_below_the_count_becomes_partial(migrated):
    assert migrated["short"] == ["below_count", 2000, 3]
