"""The parts of the `export` command."""

from django.core.management import CommandError

from project.server.first_run import BAD_INPUT as BAD_INPUT

FAILED = 1
PARTIAL = 3


def bad_input(message: object) -> CommandError:
    return CommandError(" ".join(str(message).splitlines()), returncode=BAD_INPUT)
