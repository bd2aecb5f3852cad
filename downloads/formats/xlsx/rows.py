"""Streams the comments' rows into a sheet, as XML that is made without an object for each cell."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from itertools import islice, repeat
from typing import IO, Any
from zoneinfo import ZoneInfo

from ..export import Kind, Row
from .text import xml_strings

ROWS_AT_ONCE = 250
SHEET_ROWS = 1_048_576  # Excel's limit, header included
# Python needs zip64 for a part of 2 GiB, and Excel and LibreOffice may offer to "repair" that.
SHEET_BYTES = 2_000_000_000
DAY = timedelta(days=1)

# From rows and the first one's number to the XML of each.
Elements = Callable[[list[Row], int], Iterable[str]]


def stream(rows: Iterator[Row], part: IO[bytes], elements: Elements) -> int:
    """Write rows under the header until they end or the sheet is full; return the last number."""
    last, size = 1, 0
    while size < SHEET_BYTES:
        chunk = list(islice(rows, min(ROWS_AT_ONCE, SHEET_ROWS - last)))
        if not chunk:
            break
        # Each row is encoded by itself, since one emoji widens the whole string that holds it.
        size += part.write(b"".join(map(str.encode, elements(chunk, last + 1))))
        last += len(chunk)
    return last


class Speller:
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
