import signal
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, CommandParser
from django.template.defaultfilters import pluralize

from project import backups
from project.backups.restoring import restore
from project.server import fresh


class Command(BaseCommand):
    help = "Put a backup in the place of the SQLite site's data. Stop the site first."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="what the command backup wrote")
        parser.add_argument(
            "--replace", action="store_true", help="set aside the site that is there now"
        )

    def handle(self, *args: Any, file: Path, replace: bool, **options: Any) -> None:
        if not file.is_file():
            raise backups.refusal(f"There is no file {file}.")
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that its moves are undone.
        try:
            restored = restore(file, replace=replace)
        except OSError as error:
            raise CommandError(f"It was not restored: {error}") from error
        self.stdout.write(f"Restored the backup of {restored.made_at}.")
        if restored.earlier_data:
            days = settings.RETENTION_DAYS
            self.stdout.write(
                f"What was there is in {restored.earlier_data}. Its comments expire as usual, and "
                f"the whole folder is deleted in {days} day{pluralize(days)}."
            )
        secret = fresh.call("project.backups.restoring.bring_up_to_date", demo=settings.DEMO)
        if secret != restored.secret_fingerprint:
            self.stderr.write(
                "The backup was made with another SECRET_KEY. Set that one, or else a stored API "
                "key must be entered again, people must sign in again, and pseudonyms change."
            )
