"""Runs a command in a Python of its own, out of reach of the caller's event loop and modules."""

import json
import re
import subprocess
import sys
from contextlib import ExitStack
from tempfile import TemporaryFile
from typing import IO, Any

from threadsheet.bar import progress_bar
from threadsheet.environment import environment
from threadsheet.errors import Error, Failed, Refused
from threadsheet.results import Result

# If it is set, a command also writes lines of JSON to standard error, after this prefix.
EVENTS_VARIABLE, EVENT = "THREADSHEET_EVENTS", "threadsheet-event: "

# Thousands of links do not fit a command line, so the arguments come on standard input.
PROGRAM = """
import json, sys
sys.argv = ["threadsheet", *json.load(sys.stdin)]
from project.cli import main
main()
"""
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
    variables = environment() | {EVENTS_VARIABLE: "1"}
    with (
        progress_bar() as show,
        subprocess.Popen(
            command, stdin=pipe, stdout=output, stderr=pipe, env=variables, encoding="utf-8"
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


def _error(status: int, said: str) -> Error:
    message, code = found.groups() if (found := MESSAGE.search(said)) else (said.strip(), None)
    message = FLAG.sub(lambda flag: f"`{flag[1].replace('-', '_')}`", message)
    if status == BAD_INPUT:
        return Refused(message, code or "invalid_input")
    return Failed(message or f"The command ended with the status {status}.", code or "failed")
