"""What a format is given. Each column is declared here, and every writer follows that."""

from collections import namedtuple
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Annotated, BinaryIO, NamedTuple, get_type_hints
from zoneinfo import ZoneInfo


class Kind(StrEnum):
    TEXT = "text"
    OPTIONAL_TEXT = "optional text"  # "" stands for no value
    LONG_TEXT = "long text"
    NUMBER = "number"
    TIME = "time"  # aware, in UTC
    BOOLEAN = "boolean"


class Column(NamedTuple):
    name: str
    kind: Kind
    width: int  # in a workbook, in characters
    meaning: str


class Row(NamedTuple):
    """One comment or reply. After each type come the column's kind, width and meaning."""

    # Any narrower, and a thread's id spills into its empty parent_id.
    comment_id: Annotated[str, Kind.TEXT, 31, "YouTube's id for the comment."]
    parent_id: Annotated[str, Kind.OPTIONAL_TEXT, 13, "For a reply, the comment it belongs to."]
    video_id: Annotated[str, Kind.TEXT, 15, "YouTube's id for the video."]
    author: Annotated[str, Kind.TEXT, 24, "The author's display name."]
    author_channel_id: Annotated[str, Kind.TEXT, 21, "The id of the author's channel."]
    text: Annotated[str, Kind.LONG_TEXT, 70, "The comment."]
    likes: Annotated[int, Kind.NUMBER, 12, "Its likes when it was fetched."]
    reply_count: Annotated[int, Kind.NUMBER, 15, "Its replies, or 0 for a reply."]
    published_at: Annotated[datetime, Kind.TIME, 21, "When it was posted."]
    updated_at: Annotated[datetime, Kind.TIME, 21, "When it was last edited."]
    by_uploader: Annotated[bool, Kind.BOOLEAN, 15, "Whether the video's own channel wrote it."]
    has_image: Annotated[bool, Kind.BOOLEAN, 14, "Whether it comes with an image."]
    url: Annotated[str, Kind.TEXT, 50, "A link to the comment."]


COLUMNS = Row._fields
ROW_COLUMNS = tuple(
    Column(name, *hint.__metadata__)
    for name, hint in get_type_hints(Row, include_extras=True).items()
)

# A file of changes has this after them. A removed comment has only its ids, and None elsewhere.
CHANGE_COLUMN = Column("change", Kind.TEXT, 12, "new, edited or removed.")
ChangedRow = namedtuple("ChangedRow", [*COLUMNS, CHANGE_COLUMN.name])  # type: ignore[misc]

Cell = str | int | datetime | None


@dataclass(frozen=True)
class About:
    """Where the rows came from, and whether they are all there."""

    facts: Sequence[tuple[str, Cell]]
    table: Sequence[Sequence[Cell]] = ()  # the videos of a combined file, header row first


@dataclass(frozen=True)
class Export:
    """The contents of one file. `rows` can be read once."""

    rows: Iterable[Row]
    about: Callable[[], About]  # states the number of rows, so call it after reading them
    zone: ZoneInfo
    columns: Sequence[Column] = ROW_COLUMNS  # one for each value of a row

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]


Writer = Callable[[Export, BinaryIO], None]
