"""Runs a command in this process."""

from io import StringIO
from typing import NamedTuple

from django.core.management import CommandError, call_command


class Result(NamedTuple):
    status: int
    said: str


def run(*arguments):
    said = StringIO()
    try:
        call_command(*arguments, stdout=said, stderr=said)
    except CommandError as error:
        return Result(error.returncode, said.getvalue() + str(error))
    except SystemExit as ending:
        return Result(ending.code, said.getvalue())
    return Result(0, said.getvalue())
