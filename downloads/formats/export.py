"""What a format is given. Each column is declared here, and every writer follows that."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Annotated, BinaryIO, NamedTuple, get_type_hints
from zoneinfo import ZoneInfo


def N_(text: str) -> str:
    """Marks a text for `make messages`. Django's own marker needs the settings loaded."""
    return text


class Kind(StrEnum):
    TEXT = "text"
    OPTIONAL_TEXT = "optional text"  # "" stands for no value
    LONG_TEXT = "long text"
    NUMBER = "number"
    DECIMAL = "decimal"  # Only summaries have them.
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
    comment_id: Annotated[str, Kind.TEXT, 31, N_("YouTube's id for the comment.")]
    parent_id: Annotated[str, Kind.OPTIONAL_TEXT, 13, N_("For a reply, the comment it belongs to.")]
    video_id: Annotated[str, Kind.TEXT, 15, N_("YouTube's id for the video.")]
    author: Annotated[str, Kind.TEXT, 24, N_("The author's display name.")]
    author_channel_id: Annotated[str, Kind.TEXT, 21, N_("The id of the author's channel.")]
    text: Annotated[str, Kind.LONG_TEXT, 70, N_("The comment.")]
    likes: Annotated[int, Kind.NUMBER, 12, N_("Its likes when it was fetched.")]
    reply_count: Annotated[int, Kind.NUMBER, 15, N_("Its replies, or 0 for a reply.")]
    published_at: Annotated[datetime, Kind.TIME, 21, N_("When it was posted.")]
    updated_at: Annotated[datetime, Kind.TIME, 21, N_("When it was last edited.")]
    by_uploader: Annotated[bool, Kind.BOOLEAN, 15, N_("Whether the video's own channel wrote it.")]
    has_image: Annotated[bool, Kind.BOOLEAN, 14, N_("Whether it comes with an image.")]
    url: Annotated[str, Kind.TEXT, 50, N_("A link to the comment.")]


class VideoRow(NamedTuple):
    """One video of a file. What YouTube has not said of it is "" or None."""

    video_id: Annotated[str, Kind.TEXT, 15, N_("YouTube's id for the video.")]
    title: Annotated[str, Kind.TEXT, 50, N_("The video's title.")]
    channel_id: Annotated[str, Kind.TEXT, 28, N_("The id of the video's channel.")]
    channel_title: Annotated[str, Kind.TEXT, 26, N_("That channel's name.")]
    published_at: Annotated[datetime | None, Kind.TIME, 18, N_("When the video was published.")]
    views: Annotated[
        int | None,
        Kind.NUMBER,
        16,
        N_(
            "Its views. YouTube counts one as soon as play starts: for Shorts since 2025-03-31, "
            "and for all videos as announced on 2026-08-27. Counts from before do not compare."
        ),
    ]
    likes: Annotated[int | None, Kind.NUMBER, 14, N_("Its likes, unless they are hidden.")]
    details_read_at: Annotated[datetime | None, Kind.TIME, 18, N_("When the above were read.")]
    youtube_count: Annotated[
        int | None, Kind.NUMBER, 23, N_("YouTube's estimate of its comments, hidden ones included.")
    ]
    row_count: Annotated[int | None, Kind.NUMBER, 15, N_("Its rows in this file.")]
    is_whole: Annotated[
        bool, Kind.BOOLEAN, 12, N_("Whether all the comments that were asked for were fetched.")
    ]
    reason: Annotated[str, Kind.OPTIONAL_TEXT, 20, N_("If not, why not, as a code.")]
    explanation: Annotated[str, Kind.OPTIONAL_TEXT, 50, N_("The same in words.")]
    fetch_began_at: Annotated[
        datetime | None, Kind.TIME, 18, N_("The comments are those posted up to this time.")
    ]
    fetch_ended_at: Annotated[datetime | None, Kind.TIME, 18, N_("When the fetch ended.")]
    url: Annotated[str, Kind.TEXT, 10, N_("A link to the video.")]
    length_seconds: Annotated[int | None, Kind.NUMBER, 17, N_("Its length, in seconds.")]
    rank: Annotated[
        int | None,
        Kind.NUMBER,
        9,
        N_("Its place in a search. Past the first window, that is only the order of finding."),
    ]
    tags: Annotated[str, Kind.TEXT, 30, N_("Its tags, parted by commas.")]
    description: Annotated[str, Kind.LONG_TEXT, 70, N_("What its uploader wrote about it.")]
    read_in_full_at: Annotated[
        datetime | None,
        Kind.TIME,
        18,
        N_("When it was last read in full. Later edits, likes and removals may be missing."),
    ]


class ListedVideo(NamedTuple):
    """One video of a list, whose comments are not fetched."""

    video_id: str
    title: str
    channel_id: str
    channel_title: str
    published_at: datetime | None
    length_seconds: int | None
    views: int | None
    comment_count: int | None
    rank: int | None
    details_read_at: datetime | None
    url: str


class LabelRow(NamedTuple):
    """One label of a codebook that a file has columns for."""

    codebook: Annotated[str, Kind.TEXT, 24, N_("The codebook's name.")]
    label: Annotated[str, Kind.TEXT, 24, N_("The label's name.")]
    definition: Annotated[str, Kind.LONG_TEXT, 70, N_("When it is given.")]
    colour: Annotated[str, Kind.TEXT, 10, N_("Its colour on the site.")]
    takes_one: Annotated[bool, Kind.BOOLEAN, 12, N_("Whether a coder gives only one label.")]
    is_blind: Annotated[bool, Kind.BOOLEAN, 12, N_("Whether other coders' labels are left out.")]


def _columns_of(row: type) -> tuple[Column, ...]:
    hints = get_type_hints(row, include_extras=True)
    return tuple(Column(name, *hint.__metadata__) for name, hint in hints.items())


COLUMNS = Row._fields
ROW_COLUMNS, VIDEO_COLUMNS = _columns_of(Row), _columns_of(VideoRow)
_OF_A_VIDEO = {each.name: each for each in VIDEO_COLUMNS}
_OF_A_VIDEO["comment_count"] = _OF_A_VIDEO["youtube_count"]._replace(name="comment_count")
LISTED_COLUMNS = tuple(_OF_A_VIDEO[name] for name in ListedVideo._fields)

# A file of changes has this after them. A removed comment has only its ids, and None elsewhere.
CHANGE_COLUMN = Column("change", Kind.TEXT, 12, N_("new, edited or removed."))

# It comes next, in the formats that need it.
REPLYING_TO_COLUMN = Column(
    "replying_to",
    Kind.OPTIONAL_TEXT,
    13,
    N_(
        "The comment that a reply most likely answers. With a leading mention, it is that "
        "person's latest earlier comment in the thread, and empty if there is none or two people "
        "have the name. Without one, it is the reply's parent."
    ),
)

# These follow on request.
VIDEO_NAME_COLUMNS = tuple(
    _OF_A_VIDEO[name]._replace(name=f"video_{name}")
    for name in ("title", "channel_id", "channel_title")
)

DEFINITION_COLUMNS = _columns_of(LabelRow)

# These come after all others, in a file that has labels.
LABELS, GIVEN_BY, NOTES, SETTLED = "labels: ", "given by: ", "notes: ", "(settled)"
CODER_COLUMNS = (
    Column("coder", Kind.OPTIONAL_TEXT, 16, N_("Who gave this row's labels, or (settled).")),
    Column("labelled_at", Kind.TIME, 21, N_("When they last labelled it, or wrote a note.")),
)


def label_columns(codebook: str, *, per_coder: bool) -> tuple[Column, ...]:
    """An upload tells by the second column what the first held when it was exported."""
    labels, givers, notes = (
        Column(LABELS + codebook, Kind.OPTIONAL_TEXT, 26, N_("Its labels, parted by semicolons.")),
        Column(GIVEN_BY + codebook, Kind.OPTIONAL_TEXT, 26, N_("Who gave each of those.")),
        Column(NOTES + codebook, Kind.OPTIONAL_TEXT, 40, N_("The coders' notes on it.")),
    )
    return (labels, notes) if per_coder else (labels, givers, notes)


Cell = str | int | float | datetime | None


class Sheet(NamedTuple):
    """A summary. Its columns are named in the file's language."""

    title: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[Cell]]
    note: str = ""


@dataclass(frozen=True)
class About:
    """Where the rows came from, and whether they are all there."""

    facts: Sequence[tuple[str, Cell]]
    table: Sequence[Sequence[Cell]] = ()  # the videos of a combined file, header row first
    title: str = ""
    shortfall: str = ""  # Why it is partial, in words.
    videos: Sequence[VideoRow] = ()  # If it is translated, or has the record.
    record: Mapping[str, object] = field(default_factory=dict)  # The facts for programs, as JSON.
    methods: str = ""  # These two come with the record.
    citation: str = ""
    summaries: Sequence[Sheet] = ()
    labels: Sequence[LabelRow] = ()


@dataclass(frozen=True)
class Export:
    """The contents of one file. `rows` can be read once."""

    rows: Iterable[Row]
    about: Callable[[], About]  # states the number of rows, so call it after reading them
    zone: ZoneInfo
    columns: Sequence[Column] = ROW_COLUMNS  # one for each value of a row
    for_reading: bool = False  # A workbook's layout.
    titles: Mapping[str, str] = field(default_factory=dict)  # By video id, in a combined file.
    sheet: str = "Comments"  # In the data layout.
    has_networks: bool = False  # A research package has them if the site may derive data.

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]


Writer = Callable[[Export, BinaryIO], None]
