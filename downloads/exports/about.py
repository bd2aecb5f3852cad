"""What a file says about itself, in its language.

The data layout's language is always English. Programs read its labels, so they must not change.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace

from django.utils.translation import gettext as _
from django.utils.translation import pgettext

from downloads.comments.selection import Selection
from downloads.exports import descriptions, finding, methods, provenance, samples
from downloads.exports.contents import Contents
from downloads.exports.finding import Fact
from downloads.formats import About, Cell, Need
from downloads.models import Excerpt
from downloads.models.excerpt import oldest_start
from downloads.reasons import explain
from downloads.youtube.scope import Scope
from project import __version__

LINKS_NAMED = 10

# The table of a combined file's videos.
VIDEO_COLUMNS: dict[str, Callable[[Excerpt], Cell]] = {
    "Video id": lambda each: each.video.youtube_id,
    "Title": lambda each: each.video.title,
    "Channel": lambda each: each.video.channel_title,
    "Status": lambda each: _status(each.shortfall) if each.snapshot else "missing",
    "Reason": lambda each: each.explanation,
    "Comments up to": lambda each: each.snapshot.started_at if each.snapshot else None,
    "Rows here": lambda each: each.row_count if each.snapshot else None,
    "YouTube's own count": lambda each: each.snapshot.youtube_count if each.snapshot else None,
}


def about(contents: Contents) -> About:
    selection, is_batch = contents.selection, contents.download.is_batch
    facts = [
        *(_batch_facts(contents) if is_batch else _video_facts(contents)),
        (_("Comments up to"), oldest_start(selection.excerpts)),
        *_refresh(contents),
        *contents.labels.facts(),
        *method(selection),
    ]
    if selection.conditions.is_translated:
        told = About([*facts, *_origin(contents)], videos=provenance.videos(selection))
    else:
        told = About(facts, list(_video_table(selection)) if is_batch else ())
    shortfall = contents.explanation if contents.shortfall else ""
    told = replace(told, title=contents.download.name, shortfall=shortfall)
    if Need.RECORD not in selection.conditions.file_format.needs:
        return told
    return replace(
        told,
        videos=told.videos or provenance.videos(selection),
        labels=contents.labels.definitions(),
        record=provenance.record(contents),
        methods=methods.paragraph(contents),
        citation=methods.citation(contents),
    )


def _origin(contents: Contents) -> Iterator[Fact]:
    if contents.download.is_batch:
        links = [each.url for each in contents.download.sources]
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


def _below_youtubes_count(contents: Contents, excerpt: Excerpt) -> int:
    """Only a file of the whole video can be held against that count."""
    conditions = contents.selection.conditions
    if not excerpt.snapshot or conditions.all_filters or conditions.scope != Scope():
        return 0
    return max((excerpt.snapshot.youtube_count or 0) - contents.row_count, 0)


def _batch_facts(contents: Contents) -> Iterator[Fact]:
    batch = contents.download
    if contents.selection.conditions.is_translated:
        yield _("Name"), batch.name
    yield _("Videos"), len(contents.selection.excerpts)
    yield from _outcome(contents)
    if closed := sum(each.has_nothing_to_give for each in contents.selection.excerpts):
        yield _("Videos without public comments"), closed
    if batch.videos_not_listed:
        yield _("Videos counted but not listed"), batch.videos_not_listed
    for address, reason in batch.explained_lists:
        yield _("List not read"), f"{address}: {reason}"
    for link in batch.links_left_out:
        yield _("Link left out"), f"{link.text}: {link.message}"
    yield from finding.facts(batch, contents.selection.conditions.zone)


def status(shortfall: str, explanation: str = "") -> Iterator[Fact]:
    yield _("Status"), _status(shortfall)
    if shortfall:
        yield _("Reason"), explanation or explain(shortfall)


def _outcome(contents: Contents) -> Iterator[Fact]:
    yield from status(contents.shortfall, contents.explanation)
    yield _("Rows here"), contents.rows_written
    if not_given := contents.replies_not_given:
        yield _("Replies counted but not given"), not_given


def _refresh(contents: Contents) -> Iterator[Fact]:
    selection, copies = contents.selection, contents.selection.provenance
    if contents.download.has_one_comparison:
        earlier = copies.compared_with or _("No earlier copy: a plain fetch")
        yield _("Compared with the copy from"), earlier
        if contents.download.is_batch and copies.plain_count:
            yield _("Videos without an earlier copy"), copies.plain_count
    if selection.conditions.asks_for_changes:
        for kind, count in selection.count_kinds().by_kind:
            yield str(kind.label), _("unknown") if count is None else count
    if copies.carried_threads:
        yield _("Threads carried over"), copies.carried_threads
    if copies.carried_from:
        yield _("Replies carried over"), copies.carried_count
        yield _("Oldest of them read at"), copies.carried_from


def method(selection: Selection) -> Iterator[Fact]:
    conditions = selection.conditions
    order, limits = descriptions.order(conditions), descriptions.limits(conditions)
    yield _("Time zone"), conditions.time_zone
    yield _("Order"), order if conditions.is_translated else f"{conditions.order}: {order}"
    yield _("Conditions"), "; ".join(limits) or _("All comments and replies")
    yield from ((_("Sample"), samples.in_words(each)) for each in selection.drawings)
    if pseudonyms := selection.pseudonyms:
        yield _("Pseudonyms"), _("Names and ids are replaced. Text can still identify its writer.")
        yield _("Pseudonym key"), pseudonyms.key_id
    yield from ((_("Warning"), str(each.label)) for each in provenance.caveats(selection))
    yield finding.source_fact()


def _video_table(selection: Selection) -> Iterator[tuple[Cell, ...]]:
    yield tuple(VIDEO_COLUMNS)
    for excerpt in selection.excerpts:
        yield tuple(cell(excerpt) for cell in VIDEO_COLUMNS.values())


def _status(shortfall: str) -> str:
    return pgettext("status", "partial") if shortfall else pgettext("status", "complete")
