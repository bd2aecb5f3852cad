from typing import Any

from django.core.management import BaseCommand, CommandParser

from downloads.models import Status
from downloads.overview import Overview
from downloads.queue import pauses
from downloads.times import with_zone
from project import first_run


class Command(BaseCommand):
    help = "Show the queue, pause it, or lift every kind of pause."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("action", choices=["status", "pause", "resume"])

    def handle(self, *args: Any, action: str, **options: Any) -> None:
        first_run.prepare_database()
        if action == "pause":
            pauses.pause()
        elif action == "resume":
            pauses.resume()
        for label, value in _lines(Overview()):
            self.stdout.write(f"{label + ':':<14}{value}")


def _lines(overview: Overview) -> list[tuple[str, object]]:
    hold, tick = overview.hold, overview.last_tick
    pause = hold and " ".join(filter(None, [hold.message, hold.error, hold.fix]))
    silent = "" if overview.poller_is_alive else " (no worker is running)"
    return [
        ("Queue", f"paused. {pause}" if pause else "open"),
        *((status.value, overview.counts[status]) for status in Status),
        *(("Running", f"{work}{f', {done}%' if done else ''}") for work, done in overview.running),
        ("Oldest wait", with_zone(overview.waiting_since) if overview.waiting_since else "none"),
        ("Quota", f"{overview.units_today:,} of {overview.daily_quota:,} units spent today"),
        ("Next reset", with_zone(overview.next_reset)),
        ("Last tick", (with_zone(tick) if tick else "never") + silent),
    ]
