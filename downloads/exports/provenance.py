"""Where a file's comments came from, for programs: a row for each video, and one record."""

from datetime import UTC, datetime, timedelta

from django.conf import settings
from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _

from downloads.comments.pseudonyms import Pseudonyms
from downloads.comments.selection import Selection
from downloads.exports import descriptions, finding
from downloads.exports.contents import Contents
from downloads.formats import VideoRow
from downloads.models import Description, Excerpt
from downloads.models.excerpt import oldest_start
from downloads.reasons import explain
from project import __version__

TERMS_ALLOW = timedelta(days=30)  # A site may keep its own copy for less.


class Caveat(TextChoices):
    """Why a selection may mislead although it is whole."""

    REMOVALS_UNKNOWN = (
        "removals_unknown",
        _("Not all removals are known: a copy is partial or has expired, or too many are missing."),
    )
    REPLIES_CARRIED = (
        "replies_carried",
        _("Some replies were carried over, so changes among them are not known."),
    )
    THREADS_CARRIED = (
        "threads_carried",
        _("A watch's check read only the newest threads, so changes to the others are not known."),
    )
    FETCHED_TOO_EARLY = (
        "fetched_too_early",
        _("The fetch began before the end of the period, so comments may be missing."),
    )
    ANSWERS_UNKNOWN = (
        "answers_unknown",
        _("Replies were not fetched, so the uploader may have answered some threads."),
    )


def caveats(selection: Selection) -> list[Caveat]:
    conditions, began = selection.conditions, oldest_start(selection.excerpts)
    ends = [each.until for each in conditions.all_filters if each.until]
    applies = {
        Caveat.REMOVALS_UNKNOWN: conditions.asks_for_changes and selection.hides_removals,
        Caveat.REPLIES_CARRIED: selection.provenance.carried_count,
        Caveat.THREADS_CARRIED: selection.provenance.carried_threads,
        Caveat.FETCHED_TOO_EARLY: any(began and began < end for end in ends),
        Caveat.ANSWERS_UNKNOWN: selection.may_hide_answers,
    }
    return [each for each in Caveat if applies[each]]


def videos(selection: Selection) -> list[VideoRow]:
    download, key = selection.download, selection.pseudonyms
    ranks = download.ranks if download else {}
    written = Description.latest_of([each.video for each in selection.excerpts])
    rows = []
    for excerpt in selection.excerpts:
        video, own = excerpt.video, written.get(excerpt.video.pk) or Description()
        # An uploader may thank a commenter by name.
        tags, text = (key.text(e, selection.names) if key else e for e in (own.tags, own.text))
        row = _video_row(excerpt, key, ranks.get(video.youtube_id), tags, text)
        is_listed = download and download.lists_only
        rows.append(row._replace(youtube_count=video.comment_count) if is_listed else row)
    return rows


def record(contents: Contents) -> dict[str, object]:
    selection, download = contents.selection, contents.download
    copies = selection.provenance
    short = [each for each in selection.excerpts if each.shortfall]
    return {
        "version": __version__,
        "source": "made-up demo" if settings.DEMO else "YouTube Data API v3",
        "request": _request(contents),
        "fetch_began_at": _iso(oldest_start(selection.excerpts)),
        "fetch_ended_at": _iso(fetch_end(contents)),
        "compared_with": _iso(copies.compared_with if download.has_one_comparison else None),
        "replies_carried_over": copies.carried_count,
        "threads_carried_over": copies.carried_threads,
        "delete_or_refresh_by": _iso(deadline(contents)),
        "pseudonyms": selection.pseudonyms and {"key_id": selection.pseudonyms.key_id},
        "samples": [each._asdict() for each in selection.drawings],
        "row_count": contents.rows_written,
        "is_whole": not contents.shortfall,
        **_why(contents.shortfall),
        "warnings": [each.value for each in caveats(selection)],
        "missing": {
            "videos": [{"video_id": e.video.youtube_id, **_why(e.shortfall)} for e in short],
            "lists": [{"link": link, **_why(why)} for link, why in download.unread_lists],
            "links_left_out": [
                {"text": each.text, "explanation": each.message} for each in download.links_left_out
            ],
            "videos_counted_but_not_listed": download.videos_not_listed,
            "replies_counted_but_not_given": contents.replies_not_given,
        },
    }


def fetch_end(contents: Contents) -> datetime | None:
    """Return when the last fetch ended, or None while any video is still being fetched."""
    ends = [_end_of(each) for each in contents.selection.excerpts if each.snapshot]
    return None if None in ends else max(filter(None, ends), default=None)


def deadline(contents: Contents) -> datetime | None:
    """Return when the file's oldest data, a title included, reaches the age that terms allow."""
    read = [each.kept_from for each in contents.selection.snapshots]
    read += filter(None, (each.video.refreshed_at for each in contents.selection.excerpts))
    if title := contents.download.title:
        read.append(title.read_at)
    return min(read) + TERMS_ALLOW if read else None


def _request(contents: Contents) -> dict[str, object]:
    conditions = contents.selection.conditions
    stated = descriptions.stated_filters(conditions)
    return {
        "links": [each.url for each in contents.download.sources],
        "submitted_at": _iso(contents.download.task_create_time),
        "order": str(conditions.order),
        "time_zone": conditions.time_zone,
        "newest": conditions.newest,
        "since": _iso(conditions.since),
        "replies": conditions.replies,
        **finding.record(contents.download),
        "filters": [each.to_json() for each in stated],
    }


def _video_row(
    excerpt: Excerpt, pseudonyms: Pseudonyms | None, rank: int | None, tags: str, description: str
) -> VideoRow:
    video, snapshot = excerpt.video, excerpt.snapshot
    return VideoRow(
        video_id=video.youtube_id,
        title=video.title,
        channel_id=pseudonyms.publisher(video.channel_id) if pseudonyms else video.channel_id,
        channel_title=video.channel_title,
        published_at=video.published_at,
        views=video.view_count,
        likes=video.youtube_likes,
        details_read_at=_to_the_second(video.refreshed_at),
        youtube_count=snapshot.youtube_count if snapshot else None,
        row_count=excerpt.row_count if snapshot else None,
        is_whole=not excerpt.shortfall,
        reason=str(excerpt.shortfall),
        explanation=excerpt.explanation,
        fetch_began_at=_to_the_second(snapshot.started_at if snapshot else None),
        fetch_ended_at=_to_the_second(_end_of(excerpt)),
        url=video.url,
        length_seconds=video.length_seconds,
        rank=rank,
        tags=tags,
        description=description,
        read_in_full_at=_to_the_second(snapshot.read_in_full_at if snapshot else None),
    )


def _end_of(excerpt: Excerpt) -> datetime | None:
    return excerpt.snapshot.finished_at if excerpt.snapshot and not excerpt.is_outgrown else None


def _why(reason: str) -> dict[str, str]:
    return {"reason": str(reason), "explanation": explain(reason)}


def _to_the_second(moment: datetime | None) -> datetime | None:
    return moment.replace(microsecond=0) if moment else None


def _iso(moment: datetime | None) -> str | None:
    return moment.astimezone(UTC).isoformat(timespec="seconds") if moment else None
