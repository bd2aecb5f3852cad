"""The parts of the `export` command."""

from django.core.management import CommandError

from project.server.first_run import BAD_INPUT as BAD_INPUT

FAILED = 1
PARTIAL = 3


def bad_input(message: object, code: str = "") -> CommandError:
    """A refusal's code ends the line, so that scripts need not read the sentence."""
    text = " ".join(str(message).splitlines())
    return CommandError(f"{text} [{code}]" if code else text, returncode=BAD_INPUT)
