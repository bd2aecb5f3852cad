"""Holds the tables of docs/reference/ to the code: each lacks nothing, and has nothing more."""

import argparse
import re
from pathlib import Path

import pytest
from django.core.management import BaseCommand, get_commands, load_command_class

from downloads import formats, summaries
from downloads.api.errors import STATUSES, Problem
from downloads.api.urls import api
from downloads.labels.importing import Unused
from downloads.labels.uploaded_tables import LabelFileRefusal
from downloads.links import LinkRefusal
from downloads.models import Status
from downloads.models.conditions import FILTERS, OPTIONS, SCOPE_OPTIONS
from downloads.models.video_scope import VIDEO_OPTIONS
from downloads.queue.pauses import Cause
from downloads.reasons import Reason
from downloads.refusals import LabelRefusal, Refusal
from downloads.search.query import Hint

ROOT = Path(__file__).parents[2]
FLAG = re.compile(r"(?<![\w-])--?[a-z][\w-]*")
NAME = re.compile(r"`([\w-]+)`")
SCOPE = [*SCOPE_OPTIONS, *VIDEO_OPTIONS, OPTIONS["find"]]
LIBRARY_COMMANDS = {"migrate", "changepassword", "createsuperuser", "axes_reset_username"}


def rows(page, heading, first_column):
    """The cells of the tables under a heading that begin with that column."""
    text = (ROOT / "docs/reference" / page).read_text("utf-8")
    section = re.split(r"^#+ ", re.split(rf"^#+ {heading}\n", text, flags=re.M)[-1], flags=re.M)[0]
    tables = re.findall(rf"^\| {first_column} \|.*\n\|-.*\n((?:\|.*\n)+)", section, re.M)
    assert tables, f"{page} has no such table under {heading}"
    return [re.split(r"(?<!\\)\|", line)[1:-1] for line in "".join(tables).splitlines()]


def first_names(table):
    return sorted(name for first, *_ in table for name in NAME.findall(first))


def spans(cell):
    return re.findall(r"`([^`]+)`", cell)


@pytest.mark.parametrize(
    ("page", "heading", "options"),
    [("filters.md", "Filters", FILTERS), ("options.md", "Options", OPTIONS.values())],
    ids=["filters", "options"],
)
def test_each_has_a_row_with_its_flags_and_choices(page, heading, options):
    table = rows(page, heading, "Parameter")
    missing = [row_for(each) for each in options if each.name not in first_names(table)]
    assert not missing, "\n".join([f"Add to docs/reference/{page}:", *missing])

    with_choices = {each.name for each in options if each.choices}
    documented = {}
    for parameter, flags, meaning in table:
        [name] = spans(parameter)
        choices = NAME.findall(meaning) if name in with_choices else []
        documented[name] = (set(FLAG.findall(flags)), set(choices))
    assert documented == {e.name: (set(e.command_flags), set(e.choices)) for e in options}


def row_for(option):
    flags, choices = (
        ", ".join(map("`{}`".format, names)) for names in (option.command_flags, option.choices)
    )
    return f"| `{option.name}` | {flags} | {f'{option.help} {choices}'.strip()} |"


def flags_of(parser):
    common = BaseCommand().create_parser("", "")._option_string_actions.keys() | {"--demo"}
    return parser._option_string_actions.keys() - common


def commands():
    """Each of the project's commands, such as `watch add`, with its flags."""
    found = {name: set() for name in LIBRARY_COMMANDS}
    for name, app in get_commands().items():
        if app not in ("project", "downloads", "social") or name in LIBRARY_COMMANDS:
            continue
        parser = load_command_class(app, name).create_parser("", name)
        verbs = next((each for each in parser._actions if each.dest == "action"), None)
        if isinstance(verbs, argparse._SubParsersAction):
            found |= {f"{name} {verb}": flags_of(own) for verb, own in verbs.choices.items()}
        elif verbs:
            found |= {f"{name} {verb}": flags_of(parser) for verb in verbs.choices}
        else:
            found[name] = flags_of(parser)
    return found


def test_the_commands_and_their_flags():
    documented = {
        re.match(r"[a-z_]+( [a-z]+)?", usage)[0]: set(FLAG.findall(usage))
        for first, _ in rows("commands.md", "Commands", "Command")
        for usage in spans(first)
    }
    for command in ("export", "videos", "summary"):
        own = " ".join(first for first, _ in rows("commands.md", command, "Flag"))
        documented[command] |= set(FLAG.findall(own))
    with_links = [f"labels {verb}" for verb in ("give", "sample", "import", "agreement")]
    for command in with_links:
        own = " ".join(first for first, _ in rows("commands.md", "labels", "Flag"))
        documented[command] |= set(FLAG.findall(own))
    for command, options in {
        **dict.fromkeys(with_links, (*SCOPE, *FILTERS)),
        "export": [*OPTIONS.values(), *FILTERS],
        "videos": [*VIDEO_OPTIONS, OPTIONS["find"]],
        "summary": [*SCOPE, *FILTERS],
        "watch add": SCOPE,
    }.items():
        documented[command] |= {flag for each in options for flag in each.command_flags}
    assert documented == commands()


def test_the_settings_and_their_numbers():
    source = (ROOT / "project/settings.py").read_text("utf-8")
    table = rows("settings.md", "Settings", "Setting")
    read_earlier = ["ENV_FILE", "DATA_DIR", "YOUTUBE_API_KEY"]  # By project/environment.py.
    read = re.findall(r'env\.\w+\(\s*"([A-Z_]+)"', source)
    assert first_names(table) == sorted({*read, *read_earlier})

    numbers = re.findall(r'env\.number\("(\w+)", (\w+)', source)
    documented = {spans(name)[0]: int(n) for name, n, _ in table if n.strip().isdecimal()}
    assert documented == {name: int(number) for name, number in numbers}


def test_the_formats():
    assert first_names(rows("formats.md", "Formats", "Ending")) == sorted(formats.BUILT_IN)


def test_the_summaries():
    assert first_names(rows("summaries.md", "Kinds", "Kind")) == sorted(summaries.ALL)


def test_the_states():
    assert first_names(rows("downloads.md", "States", "Status")) == sorted(Status.values)


def operations():
    """Each of the API's requests, with the names that its address and its body take."""
    schema = api.get_openapi_schema(path_prefix="")
    found = {}
    for path, methods in schema["paths"].items():
        for method, operation in methods.items():
            names = {each["name"] for each in operation["parameters"] if each["in"] == "query"}
            for model in re.findall(r"schemas/(\w+)", str(operation.get("requestBody"))):
                names |= schema["components"]["schemas"][model]["properties"].keys()
            found[f"{method.upper()} {path.format(id='ID', number='N', kind='KIND')}"] = names
    return found


def test_the_apis_requests_and_what_they_take():
    groups = {"Filters": [*FILTERS, OPTIONS["time_zone"]], "Scope": SCOPE}
    documented = {
        request: {
            *spans(takes),
            *(e.name for word in groups if word in takes for e in groups[word]),
        }
        for requests, takes, _ in rows("api.md", "Addresses", "Request")
        for request in spans(requests)
    }
    assert documented == operations()


CODES = {
    "Reasons": Reason.values,
    "Pauses": [f"paused_{cause}" for cause in Cause],
    "Refusals": Refusal.values,
    "Labels": [*LabelRefusal.values, *LabelFileRefusal.values, *Unused.values],
    "Links": LinkRefusal.values,
    "Queries": Hint.values,
}


@pytest.mark.parametrize("heading", CODES)
def test_the_codes(heading):
    assert first_names(rows("codes.md", heading, "Code")) == sorted(CODES[heading])


def test_the_apis_own_codes_and_their_statuses():
    table = rows("codes.md", "The API's own", "Code")
    documented = {spans(code)[0]: int(status) for code, status, _ in table}
    assert documented == {code: STATUSES.get(code, 422) for code in Problem.values}
