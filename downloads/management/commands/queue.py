from typing import Any

from django.core.management import CommandParser

from downloads import queue
from downloads.keys import Key
from downloads.models import DownloadTask
from downloads.terminal import QueueCommand, bad_input, reports
from project.server import first_run


class Command(QueueCommand):
    help = "Show the queue, pause it, lift every kind of pause, or retry a task."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("action", choices=["status", "pause", "resume", "retry"])
        parser.add_argument("task", nargs="?", type=int, help="the number of the task to retry")

    def handle(self, *args: Any, action: str, task: int | None, **options: Any) -> None:
        first_run.prepare_database()
        if action == "pause":
            queue.pause()
        elif action == "resume":
            queue.resume()
        elif action == "retry":
            self.stdout.write(f"Queued {_retry(task)}.")
        for label, value in reports.queue_status(queue.Overview()):
            self.stdout.write(f"{label + ':':<14}{value}")


def _retry(number: int | None) -> DownloadTask:
    if not (task := DownloadTask.objects.with_key(Key("task", number or 0)).first()):
        raise bad_input("Give the number of a task: queue retry 12")
    queue.retry(task)
    return task
