"""The comments' rows as sheet XML, made a column at a time and without an object for each cell."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from itertools import islice, repeat
from typing import IO, Any, NamedTuple
from zoneinfo import ZoneInfo

from openpyxl.utils import get_column_letter

from ..export import Column, Kind, Row
from .text import xml_strings

ROWS_AT_ONCE = 250
SHEET_ROWS = 1_048_576  # Excel's limit, header included
# Python needs zip64 for a part of 2 GiB, and Excel and LibreOffice may offer to "repair" that.
SHEET_BYTES = 2_000_000_000
DAY = timedelta(days=1)

INLINE = ' t="inlineStr"><is>', "</is></c>"
AROUND_VALUE = {
    Kind.TEXT: INLINE,
    Kind.OPTIONAL_TEXT: INLINE,
    Kind.LONG_TEXT: INLINE,
    Kind.NUMBER: ("><v>", "</v></c>"),
    Kind.TIME: ("><v>", "</v></c>"),
    Kind.BOOLEAN: (' t="b"><v>', "</v></c>"),
}
# Spelled in the place of a missing value, whose cell is then left out.
FILLERS = {Kind.NUMBER: 0, Kind.TIME: datetime(2000, 1, 1, tzinfo=UTC)}


class Layout(NamedTuple):
    columns: Sequence[Column]
    style_ids: Mapping[Kind, int]
    zone: ZoneInfo


def stream(rows: Iterator[Row], part: IO[bytes], layout: Layout) -> int:
    """Write rows under the header until they end or the sheet is full; return the last number."""
    last, size = 1, 0
    while size < SHEET_BYTES:
        chunk = list(islice(rows, min(ROWS_AT_ONCE, SHEET_ROWS - last)))
        if not chunk:
            break
        size += part.write(b"".join(_elements(chunk, last + 1, layout)))
        last += len(chunk)
    return last


def _elements(rows: list[Row], first: int, layout: Layout) -> Iterator[bytes]:
    """Each row is encoded by itself, since one emoji widens the whole string that holds it."""
    numbers = [f"{number}" for number in range(first, first + len(rows))]
    pieces = zip(*_pieces(rows, numbers, layout), strict=False)
    return map(str.encode, map("".join, pieces))


def _pieces(rows: list[Row], numbers: list[str], layout: Layout) -> Iterator[Iterable[str]]:
    """From left to right, each piece of a row's XML, for all the rows at once."""
    speller = _Speller(layout.zone)
    yield from (repeat('<row r="'), numbers)
    pending = '">'  # Markup waits for the markup after it, since fewer pieces join faster.
    for index, values in enumerate(zip(*rows, strict=True)):
        kind = layout.columns[index].kind
        start, middle, end = _markup(index, layout)
        blanks = (None, "") if kind is Kind.OPTIONAL_TEXT else (None,) * (None in values)
        contents = speller.spell(
            kind, [each or FILLERS.get(kind, "") for each in values] if blanks else values
        )
        if blanks:
            yield [
                pending if value in blanks else f"{pending}{start}{number}{middle}{content}{end}"
                for value, number, content in zip(values, numbers, contents, strict=True)
            ]
            pending = ""
        else:
            yield from (repeat(pending + start), numbers, repeat(middle), contents)
            pending = end
    yield repeat(f"{pending}</row>")


def _markup(index: int, layout: Layout) -> tuple[str, str, str]:
    """A column's cell, cut where its row number and its value go."""
    kind = layout.columns[index].kind
    before, after = AROUND_VALUE[kind]
    return f'<c r="{get_column_letter(index + 1)}', f'" s="{layout.style_ids[kind]}"{before}', after


class _Speller:
    """Turns columns of the same rows into what their cells hold."""

    def __init__(self, zone: ZoneInfo) -> None:
        self.zone = zone
        self.last_times: Iterable[datetime | None] = repeat(None)
        self.last_days: Iterable[str] = repeat("")

    def spell(self, kind: Kind, values: Sequence[Any]) -> list[str]:
        match kind:
            case Kind.TEXT | Kind.OPTIONAL_TEXT | Kind.LONG_TEXT:
                return xml_strings(values)
            case Kind.NUMBER:
                return [f"{number}" for number in values]
            case Kind.TIME:
                return self._serial_days(values)
            case Kind.BOOLEAN:
                return ["1" if flag else "0" for flag in values]

    def _serial_days(self, times: Sequence[datetime]) -> list[str]:
        """Few comments are edited, so most times can reuse the day of the column before."""
        # Subtracting two times of one zone compares their wall clocks, which is what a cell shows.
        zone, epoch = self.zone, datetime(1899, 12, 30, tzinfo=self.zone)
        # Every digit counts: LibreOffice shows a time that is a hair early as the second before.
        days = [
            day if time == last else repr((time.astimezone(zone) - epoch) / DAY)
            for time, last, day in zip(times, self.last_times, self.last_days, strict=False)
        ]
        self.last_times, self.last_days = times, days
        return days
