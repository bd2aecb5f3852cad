"""A released migration keeps its effect. `upgrade/` checks the effect on data."""

import ast
import json
import sys
from pathlib import Path

import pytest

from tests.releases import history
from tests.releases.upgrade.installation import PATIENCE, Installation

PRINT_SCHEMA = Path(__file__).with_name("print_schema.py")


# The schema test below fails if these fields ever give other columns.
FROZEN_MODULES = {"downloads.models.fields"}


def migrations_in(code):
    return sorted(code.glob("*/migrations/0*.py"))


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (each.name for each in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield "." * node.level + (node.module or "")


def test_no_migration_imports_code_that_may_change():
    ways_in = {"", "downloads", "importlib", "pkgutil", "project", "social"}
    imports = {
        (path.name, module)
        for path in migrations_in(history.CHECKOUT)
        for module in imported_by(path)
        if module.partition(".")[0] in ways_in
    }
    assert ("0001_initial.py", "downloads.models.fields") in imports
    assert [each for each in imports if each[1] not in FROZEN_MODULES] == []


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
