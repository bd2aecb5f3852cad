"""What a download holds: its comments and its videos, and other files of them."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Any
from zoneinfo import ZoneInfo

from django.contrib.auth.models import User
from django.http import HttpRequest
from django.utils.translation import gettext as _
from ninja import Query, Router, Status
from pydantic import BaseModel, Field, create_model

from downloads import actions, formats
from downloads.access import COPY, OPEN, conditions_for, download_or_404
from downloads.api import repeats
from downloads.api.downloads import IDEMPOTENCY_KEY, Id, key_of
from downloads.api.errors import Problem, invalid, or_errors, valid
from downloads.api.inputs import CommentFilters, CommentPlace, FileOptions
from downloads.api.outputs import Download, Paged, Reason, next_url
from downloads.comments.forms import FilterForm
from downloads.comments.selection import Selection
from downloads.exports import finding, pages, provenance
from downloads.exports.contents import shortfall_of
from downloads.exports.rows import Moved, RowMaker
from downloads.formats import Kind, jsonl
from downloads.forms import FileOptionsForm
from downloads.models import DownloadTask, Memberships, Mute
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
    cursor = pages.Cursor.parse(asked.cursor) if asked.cursor else pages.Cursor()
    download = with_comments_or_404(request, id)
    whole, part = select(person(request), download, asked)
    # A watch's check replaces comments instead of adding to them, and the cursor is then stale.
    if cursor.last_comment and not download.is_for_watch:
        part = part._replace(last_comment=cursor.last_comment)
    selection = whole.part(part)
    try:
        rows, following = pages.read(selection, cursor, asked.limit)
    except Moved as error:
        raise Refused(Problem.STALE_CURSOR) from error
    return Comments(
        items=_records(rows, RowMaker(selection).columns),
        next=next_url(request, {"cursor": following} if following else None),
        count=selection.count(),
        is_partial=bool(shortfall_of(download, selection.excerpts)),
        warnings=warnings_of(selection),
    )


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


def select(user: User, download: DownloadTask, asked: CommentFilters) -> tuple[Selection, Part]:
    """Return the comments that pass the filters, and which of the videos are asked for."""
    if download.has_expired:
        raise Refused(Refusal.NO_STORED_COMMENTS)
    if not (own := conditions_for(user, download)):
        raise Refused(Refusal.INVALID_CONDITIONS)
    if asked.changes and not download.refresh:
        raise Refused(Problem.NOT_A_REFRESH)
    if asked.changed_after and not asked.changes:
        raise invalid("changed_after", _("It needs the parameter changes."))
    form = FilterForm(
        Memberships(user.pk), data=asked.given(), has_pseudonyms=bool(own.pseudonyms_of)
    )
    filters = Mute.filled_in(valid(form).filters(), user.pk, own)
    whole = Selection.of(download, own)
    part = Part(video=asked.video or "", channel=asked.channel or "")
    if part.is_narrowed and not part.of(whole.excerpts):
        name = "video" if part.video else "channel"
        raise invalid(name, _("This download has none with that id."))
    if asked.sort and asked.sort not in whole.orders:
        raise Refused(Refusal.NOT_RANKED)
    narrowed = own.with_filters_fixed().with_typed_filters(filters)
    conditions = replace(narrowed, format="jsonl", order=whole.order_for(asked.sort))
    selection = replace(whole, conditions=conditions, viewer_id=user.pk)
    return selection, part if download.is_batch else WHOLE


def warnings_of(selection: Selection) -> list[Reason]:
    return [Reason(code=e.value, message=str(e.label)) for e in provenance.caveats(selection)]


def _records(rows: Sequence[Any], columns: Sequence[formats.Column]) -> list[Any]:
    return list(jsonl.records(rows, columns, ZoneInfo(zone_name())))
