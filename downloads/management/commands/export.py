import sys
from dataclasses import replace
from functools import partial
from typing import Any

from django.core.management import CommandParser

from downloads import queue
from downloads.exports import results
from downloads.exports.contents import Contents
from downloads.models import DownloadTask, Sender, Status
from downloads.queue import Pause
from downloads.terminal import PARTIAL, events, export_arguments, reports
from downloads.terminal.arguments import Request
from downloads.terminal.downloading import DownloadCommand
from downloads.terminal.output import Output, Result
from downloads.terminal.rejoining import Rejoined, submit_for_later
from downloads.terminal.without_server import clean_up_if_no_worker, demo_api
from project.server import shutdown


class Command(DownloadCommand):
    help = (
        "Export the comments of videos, playlists, channels or a search. Exits with 0 (complete), "
        "1 (failed), 2 (bad input or settings) or 3 (a partial file was written). "
        "Files are for your team: YouTube's terms forbid passing them on."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.allow_abbrev = False
        export_arguments.add_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        request, output = export_arguments.read(options)
        self.say(*reports.refusals(request.found))
        if request.no_wait:
            download = submit_for_later(request)
            ahead = queue.ahead_of(download, queue.peek())
            self.conclude(output, f"Queued {download}, with {ahead} ahead of it.")
        else:
            self.export(request, output, wait_for_quota=options["wait_for_quota"])

    def export(self, request: Request, output: Output, *, wait_for_quota: bool) -> None:
        shutdown.request_on_signals()
        clean_up_if_no_worker()
        with demo_api():
            rejoined = Rejoined(request)
            result = download = rejoined.download
            pause = self.finish(download, wait_for_quota=wait_for_quota)
            has_other_options = download.valid_conditions != request.conditions
            if pause or (download.status == Status.SUCCESS and has_other_options):
                result = queue.submit_file(
                    request.user, download, request.conditions, sender=Sender.COMMAND
                )
                self.finish(result)
        # An earlier run's partial file has changes that this run does not report again.
        replaces_partial = rejoined.is_rerun or not request.conditions.asks_for_changes
        self.report(result, output, pause)
        place = output.save(Result.of(result), replaces_partial=replaces_partial)
        self.conclude(output, reports.written(result, place))
        events.send_about(partial(_about, result), request.found, pause)
        if not pause:
            rejoined.delivered()
        if result.is_partial:
            self.say(reports.partial(result.reason, result.explanation, pause))
            sys.exit(PARTIAL)

    def report(self, result: DownloadTask, output: Output, pause: Pause | None) -> None:
        """Raise if there is nothing to write."""
        self.say(*reports.searches(result), *reports.video_troubles(result))
        if result.status != Status.SUCCESS:
            raise reports.failed(result)
        if pause and not result.row_count and output.holds_something():
            raise reports.nothing_yet(pause)
        if result.refresh and not pause:
            self.say(*reports.refreshed(result))


def _about(result: DownloadTask) -> dict[str, Any]:
    contents = replace(Contents.of(result), shortfall=result.reason)
    return results.of_comments(contents, result.conditions.zone)
