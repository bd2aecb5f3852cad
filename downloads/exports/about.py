"""What a file says about itself, in its language.

The data layout's language is always English. Programs read its labels, so they must not change.
"""

from collections.abc import Iterator

from django.conf import settings
from django.utils.translation import gettext as _
from django.utils.translation import pgettext

from downloads.exports import descriptions, provenance
from downloads.exports.contents import Contents
from downloads.formats import About, Cell, Need
from downloads.models import Excerpt
from downloads.models.excerpt import oldest_start
from downloads.reasons import explain
from downloads.youtube.scope import Scope
from project import __version__

Fact = tuple[str, Cell]

LINKS_NAMED = 10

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
    facts = list(_batch_facts(contents) if contents.batch else _video_facts(contents))
    if not _is_for_people(contents):
        return About(facts, list(_video_table(contents)) if contents.batch else ())
    needs = contents.selection.conditions.file_format.needs
    return About(
        [*facts, *_origin(contents)],
        title=contents.download.name,
        videos=provenance.videos(contents.selection),
        record=provenance.record(contents) if Need.RECORD in needs else {},
    )


def _is_for_people(contents: Contents) -> bool:
    return contents.selection.conditions.is_translated


def _origin(contents: Contents) -> Iterator[Fact]:
    if contents.batch:
        links = [each.url for each in contents.batch.sources]
        yield from ((_("Link"), link) for link in links[:LINKS_NAMED])
        if len(links) > LINKS_NAMED:
            yield _("Further links"), len(links) - LINKS_NAMED
    if ended := provenance.fetch_end(contents):
        yield _("Fetch ended"), ended
    if deadline := provenance.deadline(contents):
        yield _("Delete or refresh by"), deadline
    yield _("Made with"), f"Threadsheet {__version__}"


def _video_facts(contents: Contents) -> Iterator[Fact]:
    [excerpt] = contents.selection.excerpts
    yield _("Video"), excerpt.video.name
    yield _("Video id"), excerpt.video.youtube_id
    yield _("Link"), excerpt.video.url
    yield _("Channel"), excerpt.video.channel_title
    yield from _outcome(contents)
    yield _("YouTube's own count"), excerpt.snapshot.youtube_count if excerpt.snapshot else None
    if difference := _below_youtubes_count(contents, excerpt):
        yield _("Rows below that count"), difference
    yield _("Comments up to"), oldest_start(contents.selection.excerpts)
    yield from _method(contents)


def _below_youtubes_count(contents: Contents, excerpt: Excerpt) -> int:
    """Only a file of the whole video can be held against that count."""
    conditions = contents.selection.conditions
    if not excerpt.snapshot or conditions.all_filters or conditions.scope != Scope():
        return 0
    return max((excerpt.snapshot.youtube_count or 0) - contents.row_count, 0)


def _batch_facts(contents: Contents) -> Iterator[Fact]:
    assert contents.batch
    if _is_for_people(contents):
        yield _("Name"), contents.batch.name
    yield _("Videos"), len(contents.selection.excerpts)
    yield from _outcome(contents)
    if closed := sum(each.has_nothing_to_give for each in contents.selection.excerpts):
        yield _("Videos without public comments"), closed
    if contents.batch.videos_not_listed:
        yield _("Videos counted but not listed"), contents.batch.videos_not_listed
    for address, reason in contents.batch.unread_lists:
        yield _("List not read"), f"{address}: {explain(reason)}"
    for link in contents.batch.links_left_out:
        yield _("Link left out"), f"{link.text}: {link.message}"
    if contents.batch.newest_videos:
        yield _("Newest videos of each list"), contents.batch.newest_videos
    yield _("Comments up to"), oldest_start(contents.selection.excerpts)
    yield from _method(contents)


def _outcome(contents: Contents) -> Iterator[Fact]:
    yield _("Status"), _status(contents.shortfall)
    if contents.shortfall:
        yield _("Reason"), contents.explanation
    yield _("Rows here"), contents.row_count
    if not_given := contents.replies_not_given:
        yield _("Replies counted but not given"), not_given


def _refresh(contents: Contents) -> Iterator[Fact]:
    selection, copies = contents.selection, contents.selection.provenance
    if contents.download.has_one_comparison:
        yield (
            _("Compared with the copy from"),
            copies.compared_with or _("No earlier copy: a plain fetch"),
        )
    if contents.download.has_one_comparison and contents.batch and copies.plain_count:
        yield _("Videos without an earlier copy"), copies.plain_count
    if selection.conditions.asks_for_changes:
        for kind, count in selection.count_kinds().by_kind:
            yield str(kind.label), _("unknown") if count is None else count
    if copies.carried_count:
        yield _("Replies carried over"), copies.carried_count
        yield _("Oldest of them read at"), copies.carried_from


def _method(contents: Contents) -> Iterator[Fact]:
    conditions = contents.selection.conditions
    yield from _refresh(contents)
    yield _("Time zone"), conditions.time_zone
    order = descriptions.order(conditions)
    yield _("Order"), order if _is_for_people(contents) else f"{conditions.order}: {order}"
    yield (
        _("Conditions"),
        "; ".join(descriptions.limits(conditions)) or _("All comments and replies"),
    )
    if pseudonyms := contents.selection.pseudonyms:
        yield _("Pseudonyms"), _("Names and ids are replaced. Text can still identify its writer.")
        yield _("Pseudonym key"), pseudonyms.key_id
    yield from ((_("Warning"), str(each.label)) for each in provenance.caveats(contents.selection))
    if settings.DEMO:
        yield _("Source"), _("Threadsheet's demo. All of this data is made up.")
    else:
        yield _("Source"), _("YouTube Data API v3. YouTube's own count is an estimate.")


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
        excerpt.explanation,
        snapshot.started_at if snapshot else None,
        excerpt.row_count if snapshot else None,
        snapshot.youtube_count if snapshot else None,
    )


def _status(shortfall: str) -> str:
    return pgettext("status", "partial") if shortfall else pgettext("status", "complete")
