"""A list of videos as a file, which people weed and give back as a list of links."""

from datetime import UTC
from typing import Any, BinaryIO

from downloads import formats
from downloads.exports import finding
from downloads.exports.about import status
from downloads.models import DownloadTask
from downloads.models.excerpt import excerpts_of
from downloads.youtube.scope import Scope


def rows_of(listing: DownloadTask) -> list[formats.ListedVideo]:
    """Descriptions would make a long list too large to read back."""
    ranks = listing.ranks
    # Read back, a list's private video would count as asked for, and make the download partial.
    videos = [each.video for each in excerpts_of(listing, Scope()) if not each.has_nothing_to_give]
    return [
        formats.ListedVideo(
            video.youtube_id,
            video.title,
            video.channel_id,
            video.channel_title,
            video.published_at,
            video.length_seconds,
            video.view_count,
            video.comment_count,
            ranks.get(video.youtube_id),
            video.refreshed_at and video.refreshed_at.astimezone(UTC).replace(microsecond=0),
            video.url,
        )
        for video in videos
    ]


def write(listing: DownloadTask, format: str, out: BinaryIO, shortfall: str) -> int:
    """Return the number of videos."""
    rows: list[Any] = rows_of(listing)
    zone = listing.conditions.zone
    facts = [
        *status(shortfall),
        *finding.facts(listing, zone),
        ("Time zone", zone.key),
        finding.source_fact(),
    ]
    about = formats.About(facts)
    export = formats.Export(rows, lambda: about, zone, formats.LISTED_COLUMNS, sheet="Videos")
    formats.writer(format)(export, out)
    return len(rows)
