"""The kinds of command that need the database to be ready."""

from collections.abc import Callable
from typing import Any, ClassVar

from django.core.management import BaseCommand, CommandError, CommandParser
from django.db import OperationalError

from project.server import first_run


class NeedsDatabase(BaseCommand):
    """Lets a command from Django or another package run before the first start."""

    requires_migrations_checks = True

    def check_migrations(self) -> None:
        """Django would only warn here, and then fail on a missing table."""
        first_run.prepare_database()


class HousekeepingCommand(BaseCommand):
    """Runs a scheduled function by hand, and prints the counts that it returns."""

    function: ClassVar[Callable[..., dict[str, int]]]
    verb: ClassVar[str]

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--dry-run", action="store_true", help="count, and change nothing")

    def handle(self, *args: Any, dry_run: bool, **options: Any) -> None:
        first_run.prepare_database()
        try:
            counts = type(self).function(dry_run=dry_run, wait=True)
        except OperationalError as error:
            raise CommandError(f"It did not finish: {error}") from error
        self.stdout.write(
            f"Dry run. Would have {self.verb}:" if dry_run else f"{self.verb.title()}:"
        )
        for kind, count in counts.items():
            self.stdout.write(f"  {kind}: {count}")
