import sys
from functools import partial
from io import BytesIO
from typing import Any

from django.core.management import CommandParser

from downloads.exports import results, video_list
from downloads.models import DownloadTask, Purpose, Status
from downloads.models.conditions import OPTIONS
from downloads.queue import Pause
from downloads.reasons import Reason
from downloads.terminal import PARTIAL, events, output, reports
from downloads.terminal.arguments import Request, add_options, add_videos, read_found
from downloads.terminal.downloading import DownloadCommand
from downloads.terminal.rejoining import Rejoined
from downloads.terminal.without_server import clean_up_if_no_worker, demo_api
from downloads.video_tables.listed import Choice
from project.server import shutdown


class Command(DownloadCommand):
    help = (
        "List the videos of a search, playlists or channels with their counts of comments, and "
        "fetch no comment. Delete the rows that you do not want, and give the file to "
        "`export --from`. It exits as `export` does."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.allow_abbrev = False
        output.add_table_arguments(parser)
        add_videos(parser)
        add_options(parser, "times", OPTIONS["time_zone"])

    def handle(self, *args: Any, **options: Any) -> None:
        found, place = read_found(options), output.named(options["output"])
        format = output.table_format_of(place, options.pop("format"), "A list of videos")
        place.require_writable(format)
        request = Request.read(options, found, purpose=Purpose.LIST)
        self.say(*reports.refusals(found))
        shutdown.request_on_signals()
        clean_up_if_no_worker()
        with demo_api():
            rejoined = Rejoined(request)
            listing = rejoined.download
            pause = self.finish(listing, wait_for_quota=options["wait_for_quota"])
        self.say(*reports.video_troubles(listing))
        self.require_videos(listing, pause)
        shortfall = (listing.reason or Reason.QUOTA_ENDED) if pause else listing.reason
        count = video_list.write(listing, format, out := BytesIO(), shortfall)
        result = output.Result(partial(BytesIO, out.getvalue()), bool(shortfall))
        self.conclude(place, f"Wrote {reports.counted(count, 'video')} to {place.save(result)}")
        self.say(*reports.searches(listing), reports.cost(Choice(listing).quote))
        about = partial(results.of_list, listing, shortfall, listing.conditions.zone)
        events.send_about(about, found, pause)
        if not pause:
            rejoined.delivered()
        if shortfall:
            self.say(reports.partial(shortfall, listing.explanation, pause))
            sys.exit(PARTIAL)

    def require_videos(self, listing: DownloadTask, pause: Pause | None) -> None:
        if pause and not listing.excerpts.exists():
            raise reports.nothing_listed(pause)
        if not pause and listing.status != Status.SUCCESS:
            raise reports.failed(listing)
