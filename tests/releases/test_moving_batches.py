import json
import sys
from pathlib import Path

import pytest

from tests.releases import history
from tests.releases.upgrade.installation import PATIENCE, Installation

pytestmark = pytest.mark.slow


def test_a_batchs_partial_videos_keep_their_comments_until_they_expire(tmp_path):
    """An expired task is never due again, so what it held would be kept for ever."""
    with Installation(tmp_path) as empty:
        program = [sys.executable, Path(__file__).with_name("move_batches.py")]
        command = empty.processes.start_program(program, PYTHONPATH=history.CHECKOUT)
        assert command.wait(PATIENCE) == 0, command.output
    held = json.loads(command.output.splitlines()[-1])
    assert held == {"copied": [7, True], "retried": [7, True]}
