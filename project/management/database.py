from django.core.management import BaseCommand

from project import first_run


class NeedsDatabase(BaseCommand):
    """Lets one of Django's own commands run before the first start."""

    requires_migrations_checks = True

    def check_migrations(self) -> None:
        """Django would only warn here, and then fail on a missing table."""
        first_run.prepare_database()
