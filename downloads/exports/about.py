"""The About sheet. Like the columns, it is the same in every language, so programs can read it."""

from collections.abc import Iterator

from django.conf import settings
from django.utils import translation

from downloads.exports import descriptions
from downloads.exports.contents import Contents
from downloads.formats import About, Cell
from downloads.models import Excerpt
from downloads.models.excerpt import oldest_start
from downloads.reasons import explain
from downloads.youtube.scope import Scope

Fact = tuple[str, Cell]

VIDEO_COLUMNS = (
    "Video id",
    "Title",
    "Channel",
    "Status",
    "Reason",
    "Comments up to",
    "Rows here",
    "YouTube's own count",
)


def about(contents: Contents) -> About:
    with translation.override(settings.LANGUAGE_CODE):
        if contents.batch:
            return About(list(_batch_facts(contents)), list(_video_table(contents)))
        return About(list(_video_facts(contents)))


def _video_facts(contents: Contents) -> Iterator[Fact]:
    [excerpt] = contents.selection.excerpts
    yield "Video", excerpt.video.name
    yield "Video id", excerpt.video.youtube_id
    yield "Link", excerpt.video.url
    yield "Channel", excerpt.video.channel_title
    yield from _outcome(contents)
    yield "YouTube's own count", excerpt.snapshot.youtube_count if excerpt.snapshot else None
    if difference := _below_youtubes_count(contents, excerpt):
        yield "Rows below that count", difference
    yield "Comments up to", oldest_start(contents.selection.excerpts)
    yield from _method(contents)


def _below_youtubes_count(contents: Contents, excerpt: Excerpt) -> int:
    """Only a file of the whole video can be held against that count."""
    conditions = contents.selection.conditions
    if not excerpt.snapshot or conditions.all_filters or conditions.scope != Scope():
        return 0
    return max((excerpt.snapshot.youtube_count or 0) - contents.row_count, 0)


def _batch_facts(contents: Contents) -> Iterator[Fact]:
    assert contents.batch
    yield "Videos", len(contents.selection.excerpts)
    yield from _outcome(contents)
    if contents.batch.videos_not_listed:
        yield "Videos counted but not listed", contents.batch.videos_not_listed
    for address, reason in contents.batch.unread_lists:
        yield "List not read", f"{address}: {explain(reason)}"
    for text, message in contents.batch.left_out:
        yield "Link left out", f"{text}: {message}"
    if contents.batch.newest_videos:
        yield "Newest videos of each list", contents.batch.newest_videos
    yield "Comments up to", oldest_start(contents.selection.excerpts)
    yield from _method(contents)


def _outcome(contents: Contents) -> Iterator[Fact]:
    yield "Status", _status(contents.shortfall)
    if contents.shortfall:
        yield "Reason", explain(contents.shortfall)
    yield "Rows here", contents.row_count
    if not_given := contents.selection.replies_not_given():
        yield "Replies counted but not given", not_given


def _refresh(contents: Contents) -> Iterator[Fact]:
    selection, provenance = contents.selection, contents.selection.provenance
    if contents.has_one_comparison:
        yield (
            "Compared with the copy from",
            provenance.compared_with or "No earlier copy: a plain fetch",
        )
    if contents.has_one_comparison and contents.batch and provenance.plain_count:
        yield "Videos without an earlier copy", provenance.plain_count
    if selection.conditions.asks_for_changes:
        yield from zip(("New", "Edited", "Removed"), selection.count_kinds(), strict=True)
        if provenance.hides_removals:
            yield "Warning", "Removals are known only between complete copies of the same scope."
    if provenance.carried_count:
        yield "Replies carried over", provenance.carried_count
        yield "Oldest of them read at", provenance.carried_from


def _method(contents: Contents) -> Iterator[Fact]:
    conditions = contents.selection.conditions
    yield from _refresh(contents)
    yield "Time zone", conditions.time_zone
    yield "Order", f"{conditions.order}: {descriptions.order(conditions)}"
    yield "Conditions", "; ".join(descriptions.limits(conditions)) or "All comments and replies"
    up_to = oldest_start(contents.selection.excerpts)
    if any(each.until and up_to and up_to < each.until for each in conditions.all_filters):
        yield "Warning", "The fetch began before the end of the period, so comments may be missing."
    if contents.selection.may_hide_answers:
        yield "Warning", "Replies were not fetched, so the uploader may have answered some threads."
    if settings.DEMO:
        yield "Source", "Threadsheet's demo. All of this data is made up."
    else:
        yield "Source", "YouTube Data API v3. YouTube's own count is an estimate."


def _video_table(contents: Contents) -> Iterator[tuple[Cell, ...]]:
    yield VIDEO_COLUMNS
    yield from map(_video_row, contents.selection.excerpts)


def _video_row(excerpt: Excerpt) -> tuple[Cell, ...]:
    video, snapshot = excerpt.video, excerpt.snapshot
    return (
        video.youtube_id,
        video.title,
        video.channel_title,
        _status(excerpt.shortfall) if snapshot else "missing",
        explain(excerpt.shortfall),
        snapshot.started_at if snapshot else None,
        excerpt.row_count,
        snapshot.youtube_count if snapshot else None,
    )


def _status(shortfall: str) -> str:
    return "partial" if shortfall else "complete"
