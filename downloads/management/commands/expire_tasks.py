from typing import Any

from django.core.management import CommandError

from downloads import queue
from downloads.housekeeping.expiry import STILL_READABLE, expire_tasks
from project.management.base import HousekeepingCommand


class Command(HousekeepingCommand):
    help = "Expire old tasks, and delete their files and the comments that nothing needs."
    function = expire_tasks
    verb = "expired"

    def handle(self, *args: Any, dry_run: bool, **options: Any) -> None:
        super().handle(*args, dry_run=dry_run, **options)
        if not dry_run and queue.peek().control.erasing_unfinished:
            raise CommandError(STILL_READABLE)
