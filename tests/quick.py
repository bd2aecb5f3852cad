"""A pytest plugin that keeps `make test-quick` quick, by marking the tests in slow.txt as slow.

`make slow-list` writes that file. A test that is not in it yet counts as quick.
"""

from collections import defaultdict
from pathlib import Path
from statistics import mean

import pytest

LIST = Path(__file__).with_name("slow.txt")
HEADING = "# Written by `make slow-list`: the tests that do not fit into `make test-quick`."
BUDGET_SECONDS = 100  # For all processes together.


def pytest_addoption(parser):
    parser.addoption("--write-slow-list", action="store_true", help=f"rewrite {LIST.name}")


def pytest_configure(config):
    if not config.getoption("write_slow_list"):
        config.pluginmanager.register(Marking())
    elif not hasattr(config, "workerinput"):  # xdist's main process gets all reports.
        config.pluginmanager.register(Timing())


class Marking:
    def __init__(self):
        self.listed = set(LIST.read_text("utf-8").splitlines())

    def pytest_itemcollected(self, item):
        if function_of(item.nodeid) in self.listed:
            item.add_marker(pytest.mark.slow)


class Timing:
    def __init__(self):
        self.seconds = defaultdict(float)

    def pytest_runtest_logreport(self, report):
        self.seconds[report.nodeid] += report.duration

    def pytest_sessionfinish(self, exitstatus):
        if exitstatus == pytest.ExitCode.OK:
            LIST.write_text("\n".join([HEADING, *sorted(over_budget(self.seconds)), ""]), "utf-8")


def over_budget(seconds_by_case, budget=BUDGET_SECONDS):
    """Yield the functions that are left once those with the quickest cases have spent it."""
    functions = defaultdict(list)
    for case, seconds in seconds_by_case.items():
        functions[function_of(case)].append(seconds)
    for function in sorted(functions, key=lambda each: mean(functions[each])):
        budget -= sum(functions[function])
        if budget < 0:
            yield function


def function_of(case):
    return case.partition("[")[0]
