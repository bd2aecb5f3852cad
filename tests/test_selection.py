"""Which tests the quick run and the second half of `make test` leave out."""

from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.planning import can_differ_on_servers
from tests.quick import over_budget


def item(*fixtures, marker=None):
    return SimpleNamespace(
        fixturenames=fixtures,
        nodeid=f"made up: {fixtures}",
        path=Path(__file__),
        get_closest_marker=lambda name: name == marker,
    )


def test_a_test_that_uses_a_site_is_repeated_on_the_servers(site, request):
    assert not request.node.get_closest_marker("sqlite_only")


def test_one_without_a_database_is_not(request):
    assert request.node.get_closest_marker("sqlite_only")


@pytest.mark.parametrize(
    ("test", "is_repeated"),
    [
        (item("transactional_db", "enter"), False),
        (item("transactional_db", "enter", marker="skipif"), True),
        (item("upgraded"), True),
    ],
)
def test_browsers_are_left_to_sqlite(test, is_repeated):
    assert can_differ_on_servers(test) == is_repeated


@pytest.mark.parametrize("number", [1, 2, 3])
def test_so_are_further_cases(site, request, number):
    assert bool(request.node.get_closest_marker("sqlite_only")) == (number > 2)


def test_the_budget_goes_to_the_functions_with_the_quickest_cases():
    seconds = {"long": 4, "many[1]": 1, "many[2]": 1, "many[3]": 1, "middling": 2, "short": 0.5}
    assert list(over_budget(seconds, budget=5)) == ["middling", "long"]
