"""What the commands share."""

from typing import Any

from django.core.management import BaseCommand, CommandError
from django.db import InterfaceError, OperationalError

from downloads.refusals import Refused
from project.server.first_run import BAD_INPUT as BAD_INPUT

FAILED = 1
PARTIAL = 3


def bad_input(message: object, code: str = "") -> CommandError:
    """A refusal's code ends the line, so that scripts need not read the sentence."""
    text = " ".join(str(message).splitlines())
    return CommandError(f"{text} [{code}]" if code else text, returncode=BAD_INPUT)


class QueueCommand(BaseCommand):
    """A refusal or a database that is down ends it with one line and an exit status."""

    # The checks load every view, which costs more than a small export does.
    requires_system_checks = []

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            return super().execute(*args, **options)
        except Refused as refusal:
            raise bad_input(refusal, refusal.code) from refusal
        except (InterfaceError, OperationalError) as error:
            raise CommandError(f"The database is unusable: {error}", returncode=FAILED) from error

    def say(self, *lines: str) -> None:
        """Write to standard error, which keeps standard output for what scripts read."""
        for text in lines:
            self.stderr.write(text, style_func=str)
