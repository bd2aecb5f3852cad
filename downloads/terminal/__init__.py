"""The parts of the `export` command."""

from django.core.management import CommandError

FAILED = 1
BAD_INPUT = 2
PARTIAL = 3


def bad_input(message: object) -> CommandError:
    return CommandError(" ".join(str(message).splitlines()), returncode=BAD_INPUT)
