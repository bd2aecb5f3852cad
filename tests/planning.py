"""A pytest plugin: the order of the tests, and which of them `make test` runs on SQLite only."""

from collections import Counter
from pathlib import Path

import pytest

LONGEST_FOLDERS = [Path(__file__).parent / name for name in ("browser", "faults", "releases")]
# These give a test, or an installation that it starts, the database that the run is about.
DATABASE_FIXTURES = {"transactional_db", "computer", "upgraded", "schema_after"}
# Here a test's cases are texts, which collations treat differently. Elsewhere they are faults and
# options, and make the same queries.
TEXT_FOLDERS = [
    Path(__file__).parent / name for name in ("downloads/comments", "project", "releases/upgrade")
]
CASES_ON_SERVERS = 2
cases_seen = Counter()


def pytest_itemcollected(item):
    if not can_differ_on_servers(item):
        item.add_marker(pytest.mark.sqlite_only)


def can_differ_on_servers(item):
    if item.get_closest_marker("skipif"):  # It may be one that SQLite's half skips.
        return True
    if "enter" in item.fixturenames:  # The tests without a browser make these pages' queries too.
        return False
    cases_seen[function := item.nodeid.partition("[")[0]] += 1
    is_about_text = any(map(item.path.is_relative_to, TEXT_FOLDERS))
    if cases_seen[function] > CASES_ON_SERVERS and not is_about_text:
        return False
    return not DATABASE_FIXTURES.isdisjoint(item.fixturenames)


def pytest_collection_modifyitems(items):
    """Files go to the processes in this order, so no long one is left to run alone at the end."""
    items.sort(
        key=lambda item: (not any(map(item.path.is_relative_to, LONGEST_FOLDERS)), item.path)
    )
