"""What a format is given."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import BinaryIO, NamedTuple
from zoneinfo import ZoneInfo


class Row(NamedTuple):
    """One comment or reply. Its times are aware, in UTC."""

    comment_id: str
    parent_id: str  # "" at the top level
    video_id: str
    author: str
    author_channel_id: str
    text: str
    likes: int
    reply_count: int  # 0 for a reply
    published_at: datetime
    updated_at: datetime
    by_uploader: bool
    has_image: bool
    url: str


COLUMNS = Row._fields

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


Writer = Callable[[Export, BinaryIO], None]
