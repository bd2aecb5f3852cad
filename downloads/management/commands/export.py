import sys
import time
from typing import Any

from django.core.management import CommandParser

from downloads import queue
from downloads.models import DownloadTask, Sender, Status
from downloads.queue import Pause
from downloads.terminal import PARTIAL, QueueCommand, reports
from downloads.terminal.bar import progress_bar
from downloads.terminal.export_arguments import ExportArguments, add_arguments
from downloads.terminal.output import StandardOutput
from downloads.terminal.rejoining import Rejoined, submit_for_later
from downloads.terminal.waiting import require_running, work_on
from downloads.terminal.without_server import clean_up_if_no_worker, demo_api
from project.server import shutdown


class Command(QueueCommand):
    help = (
        "Export the comments of videos, playlists or channels. Exits with 0 (complete), "
        "1 (failed), 2 (bad input or settings) or 3 (a partial file was written). "
        "Files are for your team: YouTube's terms forbid passing them on."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.allow_abbrev = False
        add_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        arguments = ExportArguments.read(options)
        self.say(*reports.refusals(arguments.found))
        if arguments.no_wait:
            download = submit_for_later(arguments)
            ahead = queue.ahead_of(download, queue.peek())
            self.conclude(arguments, f"Queued {download}, with {ahead} ahead of it.")
        else:
            self.export(arguments, wait_for_quota=options["wait_for_quota"])

    def export(self, arguments: ExportArguments, *, wait_for_quota: bool) -> None:
        shutdown.request_on_signals()
        clean_up_if_no_worker()
        with demo_api():
            rejoined = Rejoined(arguments)
            result = download = rejoined.download
            with progress_bar(download):
                pause = self.finish(download, wait_for_quota=wait_for_quota)
            has_other_options = download.valid_conditions != arguments.conditions
            if pause or (download.status == Status.SUCCESS and has_other_options):
                result = queue.submit_file(
                    arguments.user, download, arguments.conditions, sender=Sender.COMMAND
                )
                with progress_bar(result):
                    self.finish(result)
        # An earlier run's partial file has changes that this run does not report again.
        replaces_partial = rejoined.is_rerun or not arguments.conditions.asks_for_changes
        self.report(result, arguments, pause)
        place = arguments.output.save(result, replaces_partial=replaces_partial)
        self.conclude(arguments, reports.written(result, place))
        if not pause:
            rejoined.delivered()
        if result.is_partial:
            self.say(reports.partial(result, pause))
            sys.exit(PARTIAL)

    def finish(self, download: DownloadTask, *, wait_for_quota: bool = False) -> Pause | None:
        """Return once it has finished, or with the lack of quota that stopped it."""
        announced = None
        while pause := work_on(download):
            if not pause.is_for_quota:
                raise reports.stopped(pause)
            if not wait_for_quota:
                return pause
            if pause != announced:
                self.say(f"{pause.for_staff} Waiting.")
                announced = pause
            time.sleep(1)
            require_running()
        return None

    def report(self, result: DownloadTask, arguments: ExportArguments, pause: Pause | None) -> None:
        """Raise if there is nothing to write."""
        self.say(*reports.video_troubles(result))
        if result.status != Status.SUCCESS:
            raise reports.failed(result)
        if pause and not result.row_count and arguments.output.holds_something():
            raise reports.nothing_yet(pause)
        if result.refresh and not pause:
            self.say(*reports.refreshed(result))

    def conclude(self, arguments: ExportArguments, text: str) -> None:
        if isinstance(arguments.output, StandardOutput):
            self.say(text)
        else:
            self.stdout.write(text)
