"""What a program needs to know beside a download's file or summaries, in one answer."""

from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from django.http import HttpRequest
from ninja import Query, Router
from pydantic import BaseModel, Field

from downloads import queue, reasons
from downloads.access import download_or_404
from downloads.api.comments import select_to_count
from downloads.api.downloads import Id, key_of
from downloads.api.errors import or_errors
from downloads.api.inputs import SummaryFilters
from downloads.api.outputs import Reason
from downloads.exports import results
from downloads.exports.contents import Contents, shortfall_of
from downloads.formats import Kind
from downloads.models import DownloadTask, Status
from project.accounts.people import person
from project.wall_clock import zone_name

router = Router(tags=["comments"])


class About(BaseModel):
    columns: dict[str, Kind] = Field(description="Those of its JSON Lines, or of its list.")
    videos: list[dict[str, Any]] = Field(description="Of a list, as the command `videos` has them.")
    video_columns: dict[str, Kind]
    warnings: list[Reason]
    missing: Reason | None = Field(description="Why it is partial, if it is.")
    date: datetime | None = Field(description="The comments are those posted up to this time.")
    time_zone: str


@router.get("/downloads/{id}/about", response=or_errors({200: About}))
def get_about(request: HttpRequest, id: Id, asked: Query[SummaryFilters]) -> dict[str, Any]:
    """The Python package reads its results' types, videos, warnings and date here."""
    download = download_or_404(user := person(request), key_of(id))
    selection, part = select_to_count(user, download, asked)
    zone = ZoneInfo(zone_name())
    if download.status == Status.SUCCESS and not (part.is_narrowed or download.is_for_watch):
        shortfall = download.reason
    elif download.lists_only:
        shortfall = _for_quota(download, reasons.Reason.UNFINISHED)
    else:
        shortfall = _for_quota(download, shortfall_of(download, selection.excerpts, part))
    if download.lists_only:
        return results.of_list(download, shortfall, zone)
    if selection.conditions.filters:  # The stored counts are those of its whole file.
        counts = selection.count_by_snapshot()
        for each in selection.excerpts:
            each.row_count = counts[each.snapshot_id or 0]
    return results.of_comments(Contents(selection, shortfall, download), zone)


def _for_quota(download: DownloadTask, shortfall: str) -> str:
    """Name the cause, as a command does, if quota is what keeps the download unfinished."""
    is_waiting = shortfall == reasons.Reason.UNFINISHED and download.status == Status.WAITING
    pause = queue.pause_on_task(download, queue.peek()) if is_waiting else None
    return reasons.Reason.QUOTA_ENDED if pause and pause.is_for_quota else shortfall
