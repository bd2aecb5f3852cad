"""A pytest plugin: the order of the tests, and which of them `make test` runs on SQLite only."""

from pathlib import Path

import pytest

LONGEST_FOLDERS = [Path(__file__).parent / name for name in ("browser", "faults", "releases")]
# These give a test, or an installation that it starts, the database that the run is about.
DATABASE_FIXTURES = {"transactional_db", "computer", "upgraded"}
SEEDS_ON_SERVERS = 4


def pytest_itemcollected(item):
    if not can_differ_on_servers(item):
        item.add_marker(pytest.mark.sqlite_only)


def can_differ_on_servers(item):
    if item.get_closest_marker("skipif"):  # It may be one that SQLite's half skips.
        return True
    if "enter" in item.fixturenames:  # The tests without a browser make these pages' queries too.
        return False
    if hasattr(item, "callspec") and item.callspec.params.get("seed", 0) >= SEEDS_ON_SERVERS:
        return False
    return not DATABASE_FIXTURES.isdisjoint(item.fixturenames)


def pytest_collection_modifyitems(items):
    """Files go to the processes in this order, so no long one is left to run alone at the end."""
    items.sort(
        key=lambda item: (not any(map(item.path.is_relative_to, LONGEST_FOLDERS)), item.path)
    )
