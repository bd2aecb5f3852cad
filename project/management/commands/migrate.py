from typing import Any

from django.core.management.commands import migrate

from project.server import first_run
from project.signals import database_migrated


class Command(migrate.Command):
    """Other commands migrate too, and one of them may be doing so now."""

    def handle(self, *args: Any, **options: Any) -> None:
        with first_run.one_at_a_time():
            super().handle(*args, **options)
            only_looks = options["plan"] or options["check_unapplied"]
            if not only_looks and first_run.is_migrated():
                database_migrated.send(None)
