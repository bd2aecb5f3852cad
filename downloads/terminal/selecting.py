"""What `summary` and `labels` share: fetching as `export` does, and then using the comments."""

import sys
from dataclasses import replace
from typing import Any, NamedTuple

from downloads.comments.selection import Selection
from downloads.exports.contents import Contents, shortfall_of
from downloads.models import Status
from downloads.models.excerpt import Part
from downloads.queue import Pause
from downloads.reasons import Reason
from downloads.terminal import PARTIAL, bad_input, reports
from downloads.terminal.arguments import Request
from downloads.terminal.downloading import DownloadCommand
from downloads.terminal.rejoining import Rejoined
from downloads.terminal.without_server import clean_up_if_no_worker, demo_api
from project.server import shutdown


class Fetched(NamedTuple):
    selection: Selection
    shortfall: str
    rejoined: Rejoined
    pause: Pause | None

    @property
    def contents(self) -> Contents:
        return Contents(self.selection, self.shortfall, self.rejoined.download)


class SelectingCommand(DownloadCommand):
    def fetch(self, request: Request, options: dict[str, Any]) -> Fetched:
        self.say(*reports.refusals(request.found))
        shutdown.request_on_signals()
        clean_up_if_no_worker()
        with demo_api():
            download = (rejoined := Rejoined(request)).download
            pause = self.finish(download, wait_for_quota=options["wait_for_quota"])
        self.say(*reports.searches(download), *reports.video_troubles(download))
        if not pause and download.status != Status.SUCCESS:
            raise reports.failed(download)
        whole = replace(Selection.of(download, request.conditions), viewer_id=request.user.pk)
        part = Part(channel=options.get("channel", ""))
        if part.channel and part.channel not in whole.channels:
            raise bad_input(f"--channel: there are no comments of that id. {channels_of(whole)}")
        selection = whole.part(part)
        if pause and not selection.has_comments:
            raise reports.nothing_yet(pause)
        shortfall = (
            Reason.QUOTA_ENDED if pause else shortfall_of(download, selection.excerpts, part)
        )
        return Fetched(selection, shortfall, rejoined, pause)

    def end(self, fetched: Fetched) -> None:
        _selection, shortfall, rejoined, pause = fetched
        if not pause:
            rejoined.delivered()
        if shortfall:
            self.say(reports.partial(shortfall, fetched.contents.explanation, pause))
            sys.exit(PARTIAL)


def channels_of(selection: Selection) -> str:
    named = [f"{id_} ({title})" for id_, title in selection.channels.items()]
    return f"The channels are {', '.join(named[:10])}{' and more' * (len(named) > 10)}."
