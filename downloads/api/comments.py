"""What a download holds: its comments and its videos, and other files of them."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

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
from downloads.api.inputs import CommentFilters, CommentPlace, FileOptions
from downloads.api.outputs import Download, Paged, Reason, next_url
from downloads.comments.file_forms import WritingForm
from downloads.comments.section import Section
from downloads.comments.selection import Selection
from downloads.exports import pages, provenance
from downloads.exports.contents import shortfall_of
from downloads.exports.rows import Moved, RowMaker
from downloads.formats import Kind, jsonl
from downloads.models.excerpt import Part
from downloads.refusals import Refusal, Refused
from project.accounts.people import person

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


class Videos(BaseModel):
    items: list[Video]  # type: ignore[valid-type]


@router.get("/downloads/{id}/comments", response=or_errors({200: Comments}), exclude_unset=True)
def list_comments(request: HttpRequest, id: Id, asked: Query[CommentPlace]) -> Comments:
    """Comments and replies in one list, with the columns of a file. Follow `next` to its end."""
    cursor = pages.Cursor.parse(asked.cursor) if asked.cursor else pages.Cursor()
    section = _section(request, id, asked, OPEN, cursor.last_comment)
    selection = section.whole.part(section.part)
    try:
        rows, following = pages.read(selection, cursor, asked.limit)
    except Moved as error:
        raise Refused(Problem.STALE_CURSOR) from error
    return Comments(
        items=_records(rows, RowMaker(selection).columns),
        next=next_url(request, {"cursor": following} if following else None),
        count=selection.count(),
        is_partial=bool(shortfall_of(section.download, selection.excerpts)),
        warnings=[
            Reason(code=each.value, message=str(each.label))
            for each in provenance.caveats(selection)
        ],
    )


@router.get("/downloads/{id}/videos", response=or_errors({200: Videos}))
def list_videos(request: HttpRequest, id: Id) -> Videos:
    """Each video's facts, and whether it is whole. `row_count` is null until there is a file."""
    section = _section(request, id, CommentFilters(), OPEN)
    videos = provenance.videos(Selection(section.excerpts, section.conditions))
    return Videos(items=_records(videos, formats.VIDEO_COLUMNS))


@router.post("/downloads/{id}/export", response=or_errors({202: Download}))
def export_comments(
    request: HttpRequest,
    id: Id,
    filters: Query[CommentFilters],
    body: FileOptions | None = None,
    key: str = IDEMPOTENCY_KEY,
) -> Status:
    """A new download: a file of the stored comments that pass the filters. It costs no quota."""
    section, options = _section(request, id, filters, COPY), body or FileOptions()
    form = WritingForm(options.form_data(), time_zone=options.time_zone, language=options.language)
    if not (selection := section.selection):
        raise Refused(Refusal.NO_STORED_COMMENTS)
    user, part = person(request), section.part._replace(last_comment=selection.last_comment)
    conditions = valid(form).applied_to(selection.conditions, user.pk)
    download = repeats.once(
        request,
        key,
        options.model_dump_json(),
        lambda by: actions.export(user, section.download, conditions, part, sender=by),
    )
    return Status(202, Download.of(request, download))


def _section(
    request: HttpRequest,
    id: str,
    filters: CommentFilters,
    permission: str,
    last_comment: int = 0,
) -> Section:
    download = download_or_404(person(request), key_of(id), permission)
    if download.has_expired:
        raise Refused(Refusal.NO_STORED_COMMENTS)
    if not (conditions := conditions_for(person(request), download)):
        raise Refused(Refusal.INVALID_CONDITIONS)
    if filters.changes and not download.refresh:
        raise Refused(Problem.NOT_A_REFRESH)
    if filters.changed_after and not filters.changes:
        raise invalid("changed_after", _("It needs the parameter changes."))
    data = filters.form_data()
    data["up_to"] = str(last_comment or "")
    own = replace(conditions.with_filters_fixed(), format="jsonl")
    section = Section(download, own, data, request.user.pk)
    valid(section.form)
    part = Part(video=filters.video or "", channel=filters.channel or "")
    if part.is_narrowed and not part.of(section.excerpts):
        raise invalid(
            "video" if part.video else "channel", _("This download has none with that id.")
        )
    if filters.sort and filters.sort != section.conditions.order:
        raise Refused(Refusal.NOT_RANKED)
    return section


def _records(rows: Sequence[Any], columns: Sequence[formats.Column]) -> list[Any]:
    return list(jsonl.records(rows, columns, ZoneInfo(timezone.get_current_timezone_name())))
