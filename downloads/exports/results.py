"""What the Python package is told beside a result's rows. The commands and the API both tell it."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from django.utils.translation import gettext as _

from downloads import formats
from downloads.exports import provenance, video_list
from downloads.exports.contents import Contents
from downloads.formats import Column, jsonl
from downloads.formats.values import iso_time
from downloads.links import LeftOut
from downloads.models import DownloadTask
from downloads.models.excerpt import oldest_start
from downloads.reasons import explain
from downloads.summaries.showing import Shown

Notice = dict[str, str]


def of_comments(contents: Contents, zone: ZoneInfo) -> dict[str, Any]:
    selection = contents.selection
    warnings = [_notice(each.value, each.label) for each in provenance.caveats(selection)]
    warnings += _of_sources(contents.download)
    return _told(
        provenance.videos(selection),
        formats.VIDEO_COLUMNS,
        oldest_start(selection.excerpts),
        zone,
        columns=kinds_of(contents.row_maker.columns),
        warnings=warnings,
        missing=_notice(contents.shortfall, contents.explanation) if contents.shortfall else None,
    )


def of_summary(contents: Contents, shown: Shown) -> dict[str, Any]:
    told = of_comments(contents, shown.reading.zone)
    return told | {"columns": kinds_of(shown.columns), "warnings": told["warnings"] + cut(shown)}


def of_list(listing: DownloadTask, shortfall: str, zone: ZoneInfo) -> dict[str, Any]:
    """Its videos are also its rows."""
    videos = video_list.rows_of(listing)
    return _told(
        videos,
        formats.LISTED_COLUMNS,
        min(filter(None, (each.details_read_at for each in videos)), default=None),
        zone,
        columns=kinds_of(formats.LISTED_COLUMNS),
        warnings=list(_of_sources(listing)),
        missing=_notice(shortfall, explain(shortfall)) if shortfall else None,
    )


def kinds_of(columns: Iterable[Column]) -> dict[str, str]:
    return {each.name: each.kind.value for each in columns}


def cut(shown: Shown) -> list[Notice]:
    return [_notice("lines_cut", shown.note)] if shown.note else []


def left_out(links: Iterable[LeftOut]) -> list[Notice]:
    return [_notice(each.code, f"{each.text}: {each.message}") for each in links]


def _of_sources(download: DownloadTask) -> Iterator[Notice]:
    yield from left_out(download.links_left_out)
    yield from (_notice(code, f"{url}: {explain(code)}") for url, code in download.unread_lists)
    for query, search in download.searches.items():
        if search.stopped_at_most:
            yield _notice("stopped_at_most", f"{query}: {_('Stopped at the maximum')}")


def _notice(code: str, message: object) -> Notice:
    return {"code": str(code), "message": str(message)}


def _told(
    videos: Sequence[Any],
    kinds: Sequence[Column],
    date: datetime | None,
    zone: ZoneInfo,
    **rest: Any,
) -> dict[str, Any]:
    return {
        **rest,
        "videos": list(jsonl.records(videos, kinds, zone)),
        "video_columns": kinds_of(kinds),
        "date": date and iso_time(date.replace(microsecond=0), zone),
        "time_zone": zone.key,
    }
