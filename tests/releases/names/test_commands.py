"""Commands, flags and exit statuses."""

import re
import shlex

import pytest
from django.core.management import get_commands, load_command_class

from downloads.demo.standin import FakeVideo
from tests.faults.processes import Processes, this_installation
from tests.releases.history import CHECKOUT
from tests.standin import Fault

COMMAND_LINES = [
    "serve",
    "serve --demo --host 127.0.0.1 --port 8080 --no-worker",
    "serve --no-browser",
    "start --host 0.0.0.0 --port 8080 --no-worker --no-browser",
    "worker",
    "worker --wait-for-key",
    "backup",
    "backup backup.zip",
    "restore --replace backup.zip",
    "export LINK LINK",
    "export -- -aBcDeF1234",
    "export -o talk.xlsx LINK",
    "export --output talk.xlsx LINK",
    "export --from links.txt",
    *(f"export --format {name} LINK" for name in ("xlsx", "csv", "jsonl")),
    *(f"export --order {name} LINK" for name in ("time", "oldest", "likes", "relevance")),
    "export --newest 5 --no-replies --newest-videos 20 LINK",
    "export --since 2026-03-09 LINK",
    "export --since 2026-03-09T16:30 --time-zone Asia/Shanghai LINK",
    "export --user admin --fresh --demo LINK",
    "export --no-wait LINK",
    "export --wait-for-quota LINK",
    "queue status",
    "queue pause",
    "queue resume",
    "queue retry 12",
    "expire_tasks --dry-run",
    "cleanup_files --dry-run",
    "recount --dry-run",
    "migrate",
    "changepassword admin",
    "createsuperuser",
    "axes_reset_username admin",
]
MAKE_TARGETS = {"run", "test", "test-windows", "lint", "messages", "bench"}
LINK = "youtu.be/releasedOne"


@pytest.fixture
def manage(api, tmp_path):
    """Runs a real command, since only a process has an exit status."""
    api.add(FakeVideo("releasedOne", 250, replies=lambda n: 0))

    def run(*arguments, **environment):
        command = processes.start(*arguments, **environment)
        return command.wait(), command.output

    with Processes(tmp_path, **this_installation()) as processes:
        yield run
    print(processes.logs())


@pytest.mark.parametrize("line", COMMAND_LINES)
def test_a_command_takes_its_released_arguments(line):
    name, *arguments = shlex.split(line)
    parser = load_command_class(get_commands()[name], name).create_parser("threadsheet", name)
    _, unknown = parser.parse_known_args(arguments)
    assert unknown == []


def test_make_has_its_released_targets():
    assert set(re.findall(r"^([\w-]+):", (CHECKOUT / "Makefile").read_text(), re.M)) >= MAKE_TARGETS


def test_version_and_demo_need_no_particular_command(manage, settings):
    status, said = manage("--version")
    assert status == 0
    assert re.fullmatch(r"Threadsheet \d\S* \(Django \d\S*\)\n", said)
    assert manage("check", "--demo")[0] == 0
    assert (settings.DATA_DIR / "demo").is_dir()


@pytest.mark.parametrize(
    ("status", "fault", "rows"),
    [
        (0, None, 250),
        (1, Fault.COMMENTS_DISABLED, 0),
        (2, Fault.KEY_INVALID, 0),
        (3, Fault.SELF_TOKEN, 200),
    ],
)
def test_export_ends_with_its_released_statuses(manage, api, tmp_path, status, fault, rows):
    if fault:
        api.inject(fault, times=None)
    assert manage("export", "-o", "out.jsonl", LINK)[0] == status
    file = tmp_path / ("out.partial.jsonl" if status == 3 else "out.jsonl")
    assert (file.read_text().count("\n") if file.exists() else 0) == rows


def test_bad_input_and_bad_settings_end_with_2(manage):
    status, said = manage("export", "youtube.com/c/NoHandle")
    assert (status, "NoHandle" in said) == (2, True)
    status, said = manage("export", LINK, RETENTION_DAYS="31")
    assert (status, "RETENTION_DAYS" in said) == (2, True)
