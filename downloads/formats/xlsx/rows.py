"""Streams rows into a sheet as XML, without an object for each cell, and fits any text in one."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from datetime import datetime, timedelta
from itertools import islice, pairwise, repeat
from typing import IO, Any
from zoneinfo import ZoneInfo

from downloads.formats.export import Kind, Row
from downloads.formats.values import well_formed

ROWS_AT_ONCE = 250
PIECES_BEHIND = 16  # Rows are read in bursts, and these keep the compressor busy in between.
SHEET_ROWS = 1_048_576  # Excel's limit, header included
# Python needs zip64 for a part of 2 GiB, and Excel and LibreOffice may offer to "repair" that.
SHEET_BYTES = 2_000_000_000
DAY = timedelta(days=1)

# From rows and the first one's number to the XML of each.
Elements = Callable[[list[Row], int], Iterable[str]]

CELL_LIMIT = 32_767  # Excel counts UTF-16 units, so an emoji takes two
ALWAYS_FITS = CELL_LIMIT // 2
CUT_NOTICE = " [cut here: too long for an Excel cell]"

NOT_IN_XML = r"\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff"
UNWRITABLE = re.compile(f"[{NOT_IN_XML}]")
# The underscore that opens text which would be read as an _xHHHH_ escape, or by LibreOffice as a
# shorter one. The closing underscore may be the text's own, or open the next character's escape.
LOOK_ALIKE = re.compile(f"_(?=x[0-9A-Fa-f]{{1,4}}[_{NOT_IN_XML}])")
KEEPING_BLANKS = '<t xml:space="preserve">'


def stream(rows: Iterator[Row], part: IO[bytes], elements: Elements) -> int:
    """Write rows under the header until they end or the sheet is full; return the last number."""
    last, size = 1, 0
    with _writing_behind(part) as write:
        while size < SHEET_BYTES:
            chunk = list(islice(rows, min(ROWS_AT_ONCE, SHEET_ROWS - last)))
            if not chunk:
                break
            # Each row is encoded by itself, since one emoji widens the whole string that holds it.
            size += write(b"".join(map(str.encode, elements(chunk, last + 1))))
            last += len(chunk)
    return last


@contextmanager
def _writing_behind(part: IO[bytes]) -> Iterator[Callable[[bytes], int]]:
    """Compressing needs no GIL, so a thread writes each piece while the next is being made."""
    under_way: list[Future[int]] = []

    def write(data: bytes) -> int:
        if len(under_way) >= PIECES_BEHIND:
            under_way.pop(0).result()
        under_way.append(writer.submit(part.write, data))
        return len(data)

    with ThreadPoolExecutor(max_workers=1) as writer:
        yield write
        for each in under_way:
            each.result()


class CellFormatter:
    """Turns columns of the same rows into what their cells hold."""

    def __init__(self, zone: ZoneInfo) -> None:
        self.zone = zone
        self.last_times: Iterable[datetime | None] = repeat(None)
        self.last_days: Iterable[str] = repeat("")

    def format(self, kind: Kind, values: Sequence[Any]) -> list[str]:
        match kind:
            case Kind.TEXT | Kind.OPTIONAL_TEXT | Kind.LONG_TEXT:
                return xml_strings(values)
            case Kind.NUMBER | Kind.DECIMAL:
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


def runs(text: str) -> list[str]:
    """Spell `text` as a workbook stores it, with _xHHHH_ only for what XML cannot carry.

    Text that only looks like an escape is split between two runs, where no reader decodes it.
    Escaping its underscore would be as correct, but openpyxl does not undo that.
    """
    text = _fit(well_formed(text))
    cuts = [0, *(match.end() for match in LOOK_ALIKE.finditer(text)), len(text)]
    return [UNWRITABLE.sub(_escape, text[start:end]) for start, end in pairwise(cuts)]


def xml_strings(texts: Sequence[str]) -> list[str]:
    """Turn a column of texts into what their cells' <is> elements hold."""
    if _needs_care(texts):
        return [_xml_string(runs(text)) for text in texts]
    return _text_elements(texts)


def _xml_string(pieces: Sequence[str]) -> str:
    elements = _text_elements(pieces)
    return elements[0] if len(elements) == 1 else "".join(f"<r>{each}</r>" for each in elements)


def _text_elements(texts: Sequence[str]) -> list[str]:
    """Joined, the texts cost a few calls in all, not a few each. They hold no NUL."""
    joined = "\0".join(texts)
    start = KEEPING_BLANKS if any(blank in joined for blank in " \t\n\r") else "<t>"
    joined = keep_returns(joined.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;"))
    return (start + joined.replace("\0", f"</t>\0{start}") + "</t>").split("\0")


def keep_returns(xml: str) -> str:
    """An XML parser reads a bare carriage return as a line feed."""
    return xml.replace("\r", "&#13;")


def _needs_care(texts: Sequence[str]) -> bool:
    joined = "".join(texts)
    too_long = max(map(len, texts)) > ALWAYS_FITS
    unwritable = not joined.isprintable() and UNWRITABLE.search(joined)  # the quicker test first
    return bool(too_long or unwritable or LOOK_ALIKE.search(joined))


def _escape(match: re.Match[str]) -> str:
    return f"_x{ord(match[0]):04X}_"


def _fit(text: str) -> str:
    units = text.encode("utf-16-le")
    if len(units) <= 2 * CELL_LIMIT:
        return text
    kept = units[: 2 * (CELL_LIMIT - len(CUT_NOTICE))]
    return kept.decode("utf-16-le", "ignore") + CUT_NOTICE  # drops half an emoji at the cut
