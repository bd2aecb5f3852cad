from typing import Any

from django.core.management import BaseCommand, CommandParser

from downloads import queue
from downloads.clock import with_zone
from downloads.models import DownloadTask, Status, Work
from downloads.refusals import Refused
from downloads.terminal import bad_input
from project.server import first_run


class Command(BaseCommand):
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
        for label, value in _lines(queue.Overview()):
            self.stdout.write(f"{label + ':':<14}{value}")


def _retry(pk: int | None) -> Work:
    try:
        return queue.retry(DownloadTask.objects.get(pk=pk or 0))
    except DownloadTask.DoesNotExist as error:
        raise bad_input("Give the number of a task: queue retry 12") from error
    except Refused as refusal:
        raise bad_input(refusal, refusal.code) from refusal


def _lines(overview: queue.Overview) -> list[tuple[str, object]]:
    pause, tick = overview.pause, overview.last_tick
    why = pause and " ".join(filter(None, [pause.message, pause.error, pause.fix]))
    silent = "" if overview.poller_is_alive else " (no worker is running)"
    return [
        ("Queue", f"paused. {why}" if why else "open"),
        *((status.value, overview.counts[status]) for status in Status),
        *(("Running", f"{work}{f', {done}%' if done else ''}") for work, done in overview.running),
        ("Oldest wait", with_zone(overview.waiting_since) if overview.waiting_since else "none"),
        ("Quota", f"{overview.units_today:,} of {overview.daily_quota:,} units spent today"),
        ("Next reset", with_zone(overview.next_reset)),
        ("Last tick", (with_zone(tick) if tick else "never") + silent),
    ]
