"""What a download holds: its comments and its videos, and other files of them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial
from hashlib import sha256
from typing import Any
from zoneinfo import ZoneInfo

from django.contrib.auth.models import User
from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext as _
from ninja import Query, Router, Status
from pydantic import BaseModel, Field, create_model

from downloads import actions, formats
from downloads.access import COPY, OPEN, conditions_for, download_or_404
from downloads.api import repeats
from downloads.api.downloads import IDEMPOTENCY_KEY, Id, key_of
from downloads.api.errors import Problem, invalid, or_errors, valid
from downloads.api.inputs import CommentFilters, CommentPlace, FileOptions, SummaryFilters
from downloads.api.outputs import Download, Paged, Reason, next_url
from downloads.comments.forms import FilterForm
from downloads.comments.matches import MatchPager
from downloads.comments.selection import ORDERINGS, Selection
from downloads.exports import finding, pages, provenance
from downloads.exports.rows import RowMaker
from downloads.exports.walks import Walk
from downloads.formats import Kind, jsonl
from downloads.forms import FileOptionsForm
from downloads.models import DownloadTask, Memberships, Mute
from downloads.models.conditions import Conditions
from downloads.models.excerpt import WHOLE, Part
from downloads.refusals import Refusal, Refused
from downloads.video_tables.listed import Choice
from project.accounts.people import person
from project.wall_clock import zone_name

router = Router(tags=["comments"])

TYPES = {Kind.NUMBER: int, Kind.TIME: datetime, Kind.BOOLEAN: bool}


def _model(name: str, columns: Sequence[formats.Column]) -> Any:
    fields: dict[str, Any] = {
        each.name: (TYPES.get(each.kind, str) | None, Field(None, description=each.meaning))
        for each in columns
    }
    return create_model(name, **fields)


Comment = _model("Comment", [*formats.ROW_COLUMNS, formats.CHANGE_COLUMN])
Video = _model("Video", formats.VIDEO_COLUMNS)


class Comments(Paged[Comment]):  # type: ignore[valid-type]
    count: int = Field(description="Over all pages.")
    is_partial: bool = Field(description="Whether comments are missing, or are still to come.")
    warnings: list[Reason] = Field(description="Why the filters may mislead.")


class Cost(BaseModel):
    units: int
    days: float = Field(description="Of this site's quota.")


class Videos(BaseModel):
    items: list[Video]  # type: ignore[valid-type]
    unticked: list[str] = Field(description="The ids of the videos that were left out.")
    searches: list[dict[str, Any]] = Field(description="Their records, as in a research package.")
    cost: Cost | None = Field(description="In a list to choose from, that of the ticked videos.")


@router.get("/downloads/{id}/comments", response=or_errors({200: Comments}), exclude_unset=True)
def list_comments(request: HttpRequest, id: Id, asked: Query[CommentPlace]) -> Comments:
    """Comments and replies in one list, with the columns of a file. Follow `next` to its end."""
    page = page_of(request, id, asked, _every_row)
    make = RowMaker(page.selection)
    rows = [*make.by_keys(page.keys), *map(make.removed, page.removed)]
    return Comments(
        items=_records(rows, make.columns),
        next=next_page(request, page),
        count=page.totals.rows,
        is_partial=page.totals.is_partial,
        warnings=_reasons(map(provenance.Caveat, page.totals.caveats)),
    )


def _every_row(selection: Selection) -> pages.Listed:
    pager = MatchPager(selection.matches, ORDERINGS[selection.conditions.order])
    return pages.Listed(selection, pager, selection.removed)


@router.get("/downloads/{id}/videos", response=or_errors({200: Videos}))
def list_videos(request: HttpRequest, id: Id) -> Videos:
    """Each video's facts, and whether it is whole. `row_count` is null until there is a file."""
    download = download_or_404(person(request), key_of(id))
    whole, _part = select(person(request), download, CommentFilters())
    quote = Choice(download).quote if download.lists_only else None
    return Videos(
        items=_records(provenance.videos(whole), formats.VIDEO_COLUMNS),
        unticked=download.unticked,
        searches=finding.search_records(download),
        cost=Cost(units=quote.units, days=quote.days) if quote else None,
    )


@router.post("/downloads/{id}/export", response=or_errors({202: Download}))
def export_comments(
    request: HttpRequest,
    id: Id,
    filters: Query[CommentFilters],
    body: FileOptions | None = None,
    key: str = IDEMPOTENCY_KEY,
) -> Status:
    """A new download: a file of the stored comments that pass the filters. It costs no quota."""
    user, options = person(request), body or FileOptions()
    source = download_or_404(user, key_of(id), COPY)
    whole, part = select(user, source, filters)
    conditions = valid(FileOptionsForm(options.given())).applied_to(whole.conditions, user.pk)
    if not whole.has_comments:
        raise Refused(Refusal.NO_STORED_COMMENTS)
    part = part._replace(last_comment=whole.part(part).last_comment)
    export = partial(actions.export, user, source, conditions, part)
    download = repeats.once(request, key, options.spelled(), lambda by: export(sender=by))
    return Status(202, Download.of(request, download))


def with_comments_or_404(request: HttpRequest, id: str, right: str = OPEN) -> DownloadTask:
    download = download_or_404(person(request), key_of(id), right)
    if download.lists_only:
        raise Refused(Refusal.ONLY_A_LIST)
    return download


def page_of(
    request: HttpRequest, id: str, asked: CommentPlace, listing: Callable[[Selection], pages.Listed]
) -> pages.Page:
    """Access and the filters are checked for every page, whatever is kept of the walk."""
    user, download = person(request), with_comments_or_404(request, id)
    cursor = pages.Cursor.parse(asked.cursor) if asked.cursor else pages.Cursor()
    conditions = _conditions(user, download, asked)

    def scan() -> pages.Listed:
        whole, part = _select(user, download, conditions, asked)
        # A watch's check replaces comments instead of adding to them, and the cursor is then stale.
        if cursor.last_comment and not download.is_for_watch:
            part = part._replace(last_comment=cursor.last_comment)
        return listing(whole.part(part))

    # A retry or a check ends at another time, and a codebook may have become blind.
    codebooks = [(each.pk, each.is_blind) for each in Memberships(user.pk).codebooks]
    state = (download.pk, download.finished_at, codebooks)
    question = (request.path, conditions, asked.video, asked.channel, asked.sort, state)
    walk = Walk(user.pk, sha256(repr(question).encode()).hexdigest())
    return pages.Pages(download, conditions, walk, scan).read(cursor, asked.limit)


def next_page(request: HttpRequest, page: pages.Page) -> str | None:
    return next_url(request, {"cursor": page.following} if page.following else None)


def select(user: User, download: DownloadTask, asked: CommentFilters) -> tuple[Selection, Part]:
    """Return the comments that pass the filters, and which of the videos are asked for."""
    return _select(user, download, _conditions(user, download, asked), asked)


def select_to_count(
    user: User, download: DownloadTask, asked: SummaryFilters
) -> tuple[Selection, Part]:
    """Return the part itself, with the account's pseudonyms if those are asked for."""
    whole, part = select(user, download, asked)
    if asked.pseudonyms and not whole.pseudonyms:
        whole = replace(whole, conditions=replace(whole.conditions, pseudonyms_of=user.pk))
    return whole.part(part), part


def _conditions(user: User, download: DownloadTask, asked: CommentFilters) -> Conditions:
    """Narrow the download's conditions by the filters. This reads none of its videos."""
    if download.has_expired:
        raise Refused(Refusal.NO_STORED_COMMENTS)
    if not (own := conditions_for(user, download)):
        raise Refused(Refusal.INVALID_CONDITIONS)
    if asked.changes and not download.refresh:
        raise Refused(Problem.NOT_A_REFRESH)
    if asked.changed_after and not asked.changes:
        raise invalid("changed_after", _("It needs the parameter changes."))
    if asked.time_zone:  # It stays in force for the rest of the request.
        named = valid(FileOptionsForm({"time_zone": asked.time_zone}))
        timezone.activate(named.cleaned_data["time_zone"] or zone_name())
    form = FilterForm(
        Memberships(user.pk), data=asked.given(), has_pseudonyms=bool(own.pseudonyms_of)
    )
    filters = Mute.filled_in(valid(form).filters(), user.pk, own)
    return replace(own.with_filters_fixed().with_typed_filters(filters), format="jsonl")


def _select(
    user: User, download: DownloadTask, conditions: Conditions, asked: CommentFilters
) -> tuple[Selection, Part]:
    whole = Selection.of(download, conditions)
    part = Part(video=asked.video or "", channel=asked.channel or "")
    if part.is_narrowed and not part.of(whole.excerpts):
        name = "video" if part.video else "channel"
        raise invalid(name, _("This download has none with that id."))
    if asked.sort and asked.sort not in whole.orders:
        raise Refused(Refusal.NOT_RANKED)
    ordered = replace(conditions, order=whole.order_for(asked.sort))
    selection = replace(whole, conditions=ordered, viewer_id=user.pk)
    return selection, part if download.is_batch else WHOLE


def warnings_of(selection: Selection) -> list[Reason]:
    return _reasons(provenance.caveats(selection))


def _reasons(caveats: Iterable[provenance.Caveat]) -> list[Reason]:
    return [Reason(code=each.value, message=str(each.label)) for each in caveats]


def _records(rows: Sequence[Any], columns: Sequence[formats.Column]) -> list[Any]:
    return list(jsonl.records(rows, columns, ZoneInfo(zone_name())))
