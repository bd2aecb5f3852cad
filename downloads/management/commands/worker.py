from typing import Any

from django.core.management import BaseCommand, CommandParser

from downloads.terminal import serving
from project.server import first_run, shutdown
from project.server.cluster import Worker


class Command(BaseCommand):
    help = "Run the django-q2 cluster that works off the queue, and restart it if it hangs."
    requires_system_checks = []  # They load every view, which it has no use for.

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--wait-for-key", action="store_true", help="start before the site has an API key"
        )

    def handle(self, *args: Any, wait_for_key: bool, **options: Any) -> None:
        first_run.prepare(needs_key=not wait_for_key)
        shutdown.request_on_signals()
        self.stdout.write("The worker is running. Ctrl-C stops it.")
        self.stdout.flush()
        serving.run([Worker()])
