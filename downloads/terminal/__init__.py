"""The parts of the `export` command."""

from django.core.management import CommandError

from downloads.refusals import Refused
from project.server.first_run import BAD_INPUT as BAD_INPUT

FAILED = 1
PARTIAL = 3


def bad_input(message: object) -> CommandError:
    """A refusal ends with its code, which scripts can rely on."""
    if isinstance(message, Refused):
        message = f"{message} [{message.code}]"
    return CommandError(" ".join(str(message).splitlines()), returncode=BAD_INPUT)
