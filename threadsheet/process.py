"""Runs a command in a Python of its own, out of reach of the caller's event loop and modules."""

import json
import os
import re
import subprocess
import sys
from contextlib import ExitStack
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

from threadsheet.bar import progress_bar
from threadsheet.errors import Error, Failed, Refused
from threadsheet.results import Result

# If it is set, a command also writes lines of JSON to standard error, after this prefix.
EVENTS_VARIABLE, EVENT = "THREADSHEET_EVENTS", "threadsheet-event: "

ROOT = Path(__file__).resolve().parent.parent
# Thousands of links do not fit a command line, so the arguments come on standard input.
PROGRAM = """
import json, sys
sys.argv = ["threadsheet", *json.load(sys.stdin)]
from project.cli import main
main()
"""
# Any Django project may have settings of these names.
COMMON_SETTINGS = ("DATABASE_URL", "REDIS_URL", "SECRET_KEY", "EMAIL_URL", "SITE_URL")
SUCCESS, BAD_INPUT, PARTIAL = 0, 2, 3
MESSAGE = re.compile(
    r"^(?:CommandError|threadsheet \w+: error|(?=Bad settings))(?:: )?(.*?)(?: \[(\w+)\])?\s*\Z",
    re.MULTILINE | re.DOTALL,
)
FLAG = re.compile(r"(?<!\S)--([a-z][a-z-]+)")


def run(arguments: list[str]) -> Result:
    with ExitStack() as unless_returned:
        # A file without a name goes with its process, so no comment outlasts its 30 days there.
        output = unless_returned.enter_context(TemporaryFile())
        status, about, said = _follow(arguments, output)
        if status not in (SUCCESS, PARTIAL):
            raise _error(status, said)
        unless_returned.pop_all()
        return Result(output, about)


def _follow(arguments: list[str], output: IO[bytes]) -> tuple[int, Any, str]:
    """Return the exit status, what the command told of its result, and all else that it said."""
    about, said = None, []
    # With -P, a `project.py` in the current folder does not hide the real one.
    command, pipe = [sys.executable, "-P", "-c", PROGRAM], subprocess.PIPE
    with (
        progress_bar() as show,
        subprocess.Popen(
            command, stdin=pipe, stdout=output, stderr=pipe, env=_environment(), encoding="utf-8"
        ) as child,
    ):
        assert child.stdin
        assert child.stderr
        try:
            with child.stdin:
                json.dump(arguments, child.stdin)
            for line in child.stderr:
                if not line.startswith(EVENT):
                    said.append(line)
                elif "progress" in (event := json.loads(line.removeprefix(EVENT))):
                    show(event["progress"])
                else:
                    about = event["about"]
        except BaseException:
            # It stores what it has and frees its slot, so that the same call goes on at once.
            child.terminate()
            child.stderr.read()
            raise
    return child.returncode, about, "".join(said)


def _environment() -> dict[str, str]:
    paths = filter(None, [str(ROOT), os.environ.get("PYTHONPATH")])
    environment = os.environ | {
        "DJANGO_SETTINGS_MODULE": "project.settings",
        "PYTHONIOENCODING": "utf-8",
        "PYTHONPATH": os.pathsep.join(paths),
        EVENTS_VARIABLE: "1",
    }
    if not _is_in_another_project():
        return environment
    # Its database must not get our tables. An empty value also hides one in that project's .env.
    if environment.get("ENV_FILE") or (ROOT / "manage.py").exists():
        return {name: each for name, each in environment.items() if name not in COMMON_SETTINGS}
    return environment | dict.fromkeys(COMMON_SETTINGS, "")


def _is_in_another_project() -> bool:
    """Its package may be named `project` too, so only the place tells."""
    package = os.environ.get("DJANGO_SETTINGS_MODULE", "").partition(".")[0]
    if package and (found := find_spec(package)):
        return not found.origin or Path(found.origin).resolve().parent != ROOT / "project"
    return Path("manage.py").exists() and Path.cwd().resolve() != ROOT


def _error(status: int, said: str) -> Error:
    message, code = found.groups() if (found := MESSAGE.search(said)) else (said.strip(), None)
    message = FLAG.sub(lambda flag: f"`{flag[1].replace('-', '_')}`", message)
    if status == BAD_INPUT:
        return Refused(message, code or "invalid_input")
    return Failed(message or f"The command ended with the status {status}.", code or "failed")
