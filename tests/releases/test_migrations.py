"""A released migration keeps its effect. `upgrade/` checks the effect on data."""

import json
import sys
from pathlib import Path

import pytest

from tests.releases import history
from tests.releases.upgrade.installation import PATIENCE, Installation

PRINT_SCHEMA = Path(__file__).with_name("print_schema.py")


def migrations_in(code):
    return sorted(code.glob("*/migrations/0*.py"))


@pytest.fixture
def schema_after(tmp_path_factory):
    def migrate(code, names):
        with Installation(tmp_path_factory.mktemp("empty")) as empty:
            program = [sys.executable, PRINT_SCHEMA, *names]
            command = empty.processes.start_program(program, PYTHONPATH=code)
            assert command.wait(PATIENCE) == 0, command.output
            return json.loads(command.output.splitlines()[-1])

    return migrate


@pytest.mark.parametrize("storage_format", history.COMMITS)
def test_the_released_migrations_give_the_released_schema(storage_format, tmp_path, schema_after):
    release = history.unpack(storage_format, tmp_path / "release")
    names = [f"{path.parents[1].name}.{path.stem}" for path in migrations_in(release)]
    released = schema_after(release, names)
    assert "downloads_comment" in released
    assert schema_after(history.CHECKOUT, names) == released
