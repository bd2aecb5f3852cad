"""From stored comments to the rows of a file, or of the API."""

from collections import defaultdict
from collections.abc import Callable
from datetime import datetime
from operator import itemgetter
from typing import Any

from django.db.models import CharField
from django.db.models.functions import Cast

from downloads import formats
from downloads.comments.changes import Removed
from downloads.comments.conversations import answered_ids
from downloads.comments.layers import by_layer
from downloads.comments.mentions import Names
from downloads.comments.pseudonyms import Pseudonyms
from downloads.comments.selection import Selection
from downloads.exports.label_columns import LabelColumns
from downloads.formats import Row
from downloads.models import Comment, Excerpt, Video
from downloads.models.conditions import Change
from downloads.models.mark import Subject
from project.chunks import in_chunks

# Times and flags are read as text, the one type that Django passes on without slow converters.
FIELDS = (
    "id",
    "comment_id",
    "parent_id",
    "likes",
    "reply_count",
    Cast("published_at", CharField()),
    Cast("updated_at", CharField()),
    Cast("by_uploader", CharField()),
    Cast("has_image", CharField()),
    "author",
    "author_channel_id",
    "text",
)
ID, COMMENT_ID, PARENT_ID, LIKES, REPLY_COUNT, PUBLISHED_AT = range(6)
TEXT = FIELDS.index("text")

Record = tuple[Any, ...]


class Moved(Exception):
    """The stored comments are no longer those that were being read."""


class RowMaker:
    """A row has the 13 columns, then `change`, `replying_to` and its video's, if the file does.

    With labels it ends in a list, which `spread` turns into as many rows.
    """

    def __init__(self, selection: Selection, labels: LabelColumns | None = None) -> None:
        self._labels = labels if labels and labels.columns else None
        self._selection, conditions = selection, selection.conditions
        self._tells_changes = conditions.asks_for_changes
        self._tells_answers = formats.Need.REPLYING_TO in conditions.file_format.needs
        self._names_videos = conditions.video_columns
        self._excerpts = by_layer(selection.excerpts)

    @property
    def columns(self) -> tuple[formats.Column, ...]:
        changes = (formats.CHANGE_COLUMN,) * self._tells_changes
        answers = (formats.REPLYING_TO_COLUMN,) * self._tells_answers
        videos = formats.VIDEO_NAME_COLUMNS * self._names_videos
        labels = self._labels.columns if self._labels else ()
        return formats.ROW_COLUMNS + changes + answers + videos + labels

    def stored(self, excerpt: Excerpt, records: list[Record]) -> list[Any]:
        """Make rows from the `FIELDS` of one video's comments."""
        assert excerpt.snapshot
        rows: list[Any] = list(map(_row_maker(excerpt.video), records))
        answers, pseudonyms = [], self._selection.pseudonyms
        if self._tells_answers:
            answers = answered_ids(excerpt.snapshot, rows)
        if pseudonyms:
            names = self._selection.names
            rows = [_with_pseudonyms(row, excerpt.video, names, pseudonyms) for row in rows]
            answers = list(map(pseudonyms.comment, answers))
        if self._tells_changes:
            kinds = [str(self._selection.changes.kind_of(each[ID])) for each in records]
            rows = _ending_in(rows, kinds)
        rows = _ending_in(rows, answers) if answers else rows
        if named := self._names_of(excerpt.video):
            rows = [(*row, *named) for row in rows]
        if not self._labels:
            return rows
        video_id = excerpt.video.youtube_id
        subjects = [Subject.of(each[COMMENT_ID], video_id, each[TEXT]) for each in records]
        return _ending_in(rows, self._labels.cells(subjects))

    def spread(self, rows: list[Any]) -> list[Any]:
        return [(*row[:-1], *end) for row in rows for end in row[-1]] if self._labels else rows

    def by_keys(self, keys: list[int]) -> list[Any]:
        """Make rows for the comments with these keys, in that order, whatever their videos."""
        records = defaultdict(list)
        for some in in_chunks(keys):
            for record in Comment.objects.filter(pk__in=some).values_list(*FIELDS, "snapshot"):
                records[record[-1]].append(record[:-1])
        rows: dict[int, Any] = {}
        for snapshot_id, found in records.items():
            made = self.stored(self._excerpts[snapshot_id], found)
            rows.update(zip(map(itemgetter(ID), found), made, strict=True))
        if len(rows) < len(keys):  # They are being deleted.
            raise Moved
        return [rows[each] for each in keys]

    def removed(self, removed: Removed) -> Any:
        video = self._excerpts[removed.snapshot_id].video
        ids = {
            "comment_id": removed.comment_id,
            "parent_id": removed.parent_id,
            "video_id": video.youtube_id,
        }
        labels = [self._labels.blank] if self._labels else []
        ends = [Change.REMOVED.value, *[None] * self._tells_answers, *self._names_of(video)]
        return (*map(ids.get, Row._fields), *ends, *labels)

    def _names_of(self, video: Video) -> tuple[str, ...]:
        if not self._names_videos:
            return ()
        key = self._selection.pseudonyms
        channel_id = key.publisher(video.channel_id) if key else video.channel_id
        return video.title, channel_id, video.channel_title


def _ending_in(rows: list[Any], ends: list[Any]) -> list[Any]:
    return [(*row, end) for row, end in zip(rows, ends, strict=True)]


def _with_pseudonyms(row: Row, video: Video, names: Names, key: Pseudonyms) -> Row:
    fields: dict[str, Any] = key.fields(row, names)
    return row._replace(**fields, url=video.comment_url_prefix + fields["comment_id"])


def _row_maker(video: Video) -> Callable[[Record], Row]:
    video_id, link = video.youtube_id, video.comment_url_prefix

    def to_row(record: Record) -> Row:
        _, id_, parent, likes, replies, posted, edited, own, image, author, channel, text = record
        published_at = utc(posted)
        updated_at = published_at if edited == posted else utc(edited)
        return Row(
            id_, parent, video_id, author, channel, text, likes, replies,
            published_at, updated_at, own == "1", image == "1", link + id_,
        )  # fmt: skip

    return to_row


def utc(text: str) -> datetime:
    return datetime.fromisoformat(text + "Z")
