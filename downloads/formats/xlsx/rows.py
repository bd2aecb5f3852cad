"""The comments' rows as sheet XML, without an object for each cell."""

from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from itertools import islice
from typing import IO, NamedTuple
from zoneinfo import ZoneInfo

from ..export import Row
from .text import xml_strings

ROWS_AT_ONCE = 250
SHEET_ROWS = 1_048_576  # Excel's limit, header included
# Python needs zip64 for a part of 2 GiB, and Excel and LibreOffice may offer to "repair" that.
SHEET_BYTES = 2_000_000_000
DAY = timedelta(days=1)


class StyleIds(NamedTuple):
    plain: int
    wrapped: int
    number: int
    time: int
    boolean: int


def stream(rows: Iterator[Row], part: IO[bytes], styles: StyleIds, zone: ZoneInfo) -> int:
    """Write rows under the header until they end or the sheet is full; return the last number."""
    last, size = 1, 0
    while size < SHEET_BYTES:
        chunk = list(islice(rows, min(ROWS_AT_ONCE, SHEET_ROWS - last)))
        if not chunk:
            break
        size += part.write(b"".join(_elements(chunk, last + 1, styles, zone)))
        last += len(chunk)
    return last


def _elements(rows: list[Row], first: int, styles: StyleIds, zone: ZoneInfo) -> Iterator[bytes]:
    plain, wrapped, number, time, boolean = (f's="{style}"' for style in styles)
    row_numbers = map(str, range(first, first + len(rows)))
    columns = [
        xml_strings(column) if isinstance(column[0], str) else column
        for column in zip(*rows, strict=True)
    ]
    serial_day = _serial_day_maker(zone)
    for (
        n, row, comment, parent, video, author, channel, text,
        likes, replies, published_at, updated_at, by_uploader, has_image, url,
    ) in zip(row_numbers, rows, *columns, strict=True):  # fmt: skip
        published = serial_day(published_at)
        updated = published if updated_at == published_at else serial_day(updated_at)
        parent_cell = row.parent_id and f'<c r="B{n}" {plain} t="inlineStr"><is>{parent}</is></c>'
        yield (
            f'<row r="{n}">'
            f'<c r="A{n}" {plain} t="inlineStr"><is>{comment}</is></c>'
            f"{parent_cell}"
            f'<c r="C{n}" {plain} t="inlineStr"><is>{video}</is></c>'
            f'<c r="D{n}" {plain} t="inlineStr"><is>{author}</is></c>'
            f'<c r="E{n}" {plain} t="inlineStr"><is>{channel}</is></c>'
            f'<c r="F{n}" {wrapped} t="inlineStr"><is>{text}</is></c>'
            f'<c r="G{n}" {number}><v>{likes}</v></c>'
            f'<c r="H{n}" {number}><v>{replies}</v></c>'
            f'<c r="I{n}" {time}><v>{published}</v></c>'
            f'<c r="J{n}" {time}><v>{updated}</v></c>'
            f'<c r="K{n}" {boolean} t="b"><v>{"1" if by_uploader else "0"}</v></c>'
            f'<c r="L{n}" {boolean} t="b"><v>{"1" if has_image else "0"}</v></c>'
            f'<c r="M{n}" {plain} t="inlineStr"><is>{url}</is></c>'
            "</row>"
        ).encode()


def _serial_day_maker(zone: ZoneInfo) -> Callable[[datetime], str]:
    # Subtracting two times of one zone compares their wall clocks, which is what a cell shows.
    epoch = datetime(1899, 12, 30, tzinfo=zone)
    # Every digit counts: LibreOffice shows a time that is a hair early as the second before.
    return lambda moment: repr((moment.astimezone(zone) - epoch) / DAY)
