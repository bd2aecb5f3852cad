import signal
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, CommandParser
from django.db import DatabaseError

from downloads.housekeeping.expiry import expire_tasks, next_expiry
from project import environment
from project.backups import making


class Command(BaseCommand):
    help = "Write the SQLite site's data to one zip file. The site can stay up."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "place", nargs="?", type=Path, default=Path(), help="a .zip, or a folder (default: .)"
        )

    def handle(self, *args: Any, place: Path, **options: Any) -> None:
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that its drafts are removed.
        try:
            target = making.target_in(place)
            advice = _expire_what_is_due()
            files = making.back_up(target)
        except (DatabaseError, OSError) as error:
            cause = getattr(error, "strerror", None) or error
            raise CommandError(f"No backup was written to {place}: {cause}.") from error
        size = target.stat().st_size / 10**6
        self.stdout.write(f"Wrote {target} ({size:,.1f} MB; finished files: {files:,}).")
        self.stdout.write(
            f"It holds comments and the site's secrets: keep it private, and {advice}"
        )
        if environment.text("SECRET_KEY"):
            self.stdout.write("SECRET_KEY is set, so keep that too: it is not in the backup.")
        if settings.STORAGE_BACKEND:
            self.stdout.write("The files in STORAGE_BACKEND are not in the backup.")


def _expire_what_is_due() -> str:
    """Return when to delete the backup. Nothing is migrated, since it may be the only way back."""
    if not making.is_of_this_version():
        return "delete it after the upgrade. The data is another version's, so none was expired."
    expire_tasks(wait=True)
    return f"delete it by {next_expiry():%Y-%m-%d}, when its oldest comments expire."
