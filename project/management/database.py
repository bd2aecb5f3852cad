from django.core.management import BaseCommand

from project.server import first_run


class NeedsDatabase(BaseCommand):
    """Lets a command from Django or another package run before the first start."""

    requires_migrations_checks = True

    def check_migrations(self) -> None:
        """Django would only warn here, and then fail on a missing table."""
        first_run.prepare_database()
