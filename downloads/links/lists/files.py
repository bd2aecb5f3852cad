"""Check an uploaded list, and read it as text, as a delimited table or as a workbook."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import PurePath
from typing import BinaryIO

from downloads import limits
from downloads.links.lists.tables import Row, scan_table
from downloads.links.meter import Meter, Steps, check_row_length
from downloads.links.refusals import LinkError, LinkRefusal
from downloads.links.text import Finding, scan_text

EXTENSIONS = (".txt", ".csv", ".tsv", ".xlsx")

_ZIP = b"PK\x03\x04"
# Excel's old container, which also holds every password-protected workbook.
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")

_SEPARATORS = "\t;,|，"
_SAMPLE_CHARACTERS = 50_000
_PLAIN_VALUE = re.compile(r"[\w:/.?=&@%-]+")
_LINE = re.compile(r"([^\r\n]*+)(?:\r\n?|\n|\Z)")
_END = "\0"


def scan_file(file: BinaryIO, meter: Meter) -> Iterator[Finding]:
    extension = PurePath(file.name).suffix.lower()
    data = file.read(limits.UPLOAD_BYTES + 1)
    _check_size(data)
    _check_type(extension, data)
    if extension == ".xlsx":
        return _scan_workbook(data, meter)
    text = _decode(data)
    if extension == ".txt" and "\t" not in text:
        return scan_text(text, meter)
    return scan_table(_read_table(text, meter), meter)


def _check_size(data: bytes) -> None:
    if not data:
        raise LinkError(LinkRefusal.EMPTY_FILE)
    if len(data) > limits.UPLOAD_BYTES:
        raise LinkError(LinkRefusal.FILE_TOO_LARGE, size=limits.UPLOAD_BYTES // limits.MEGABYTE)


def _check_type(extension: str, data: bytes) -> None:
    if data.startswith(_COMPOUND_FILE) and _ENCRYPTED in data:
        raise LinkError(LinkRefusal.PASSWORD_PROTECTED)
    if data.startswith(_COMPOUND_FILE) or extension == ".xls":
        raise LinkError(LinkRefusal.OLD_OFFICE_FILE)
    if extension not in EXTENSIONS:
        raise LinkError(LinkRefusal.UNKNOWN_FILE_TYPE)
    if data.startswith(_ZIP) and extension != ".xlsx":
        raise LinkError(LinkRefusal.RENAMED_ARCHIVE)
    if extension == ".xlsx" and not data.startswith(_ZIP):
        raise LinkError(LinkRefusal.NOT_A_WORKBOOK)


def _scan_workbook(data: bytes, meter: Meter) -> Iterator[Finding]:
    # Importing openpyxl is slow, and most processes never read a workbook.
    from downloads.links.lists.workbooks import read_sheets

    for sheet in read_sheets(data, meter):
        yield from scan_table(sheet, meter)


def _decode(data: bytes) -> str:
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise LinkError(LinkRefusal.NOT_UTF8) from None
    if "\0" in text:
        raise LinkError(LinkRefusal.NOT_UTF8)
    return text


def _read_table(text: str, meter: Meter) -> Iterator[Row]:
    sample = text[:_SAMPLE_CHARACTERS]
    separator = max(_SEPARATORS, key=lambda candidate: _fit(sample, candidate))
    for values in _checked_rows(text, separator, meter):
        meter.spend(Steps.ROW + len(values) // 8)  # Empty rows and cells count only here.
        if filled := sum(map(bool, map(str.strip, values))):
            meter.count_row(filled)
            yield Row({column: value for column, value in enumerate(values) if value.strip()}, {})


def _fit(sample: str, separator: str) -> tuple[int, int]:
    """Count the rows of the commonest width, then tidy cells. Title rows defeat csv.Sniffer."""
    rows = [row for row in _rows(io.StringIO(sample, newline=None), separator) if len(row) > 1]
    widths = Counter(map(len, rows))
    tidy_cells = sum(bool(_PLAIN_VALUE.fullmatch(value)) for row in rows for value in row)
    return max(widths.values(), default=0), tidy_cells


def _rows(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _checked_rows(text: str, separator: str, meter: Meter) -> Iterator[list[str]]:
    """An open quote swallows the rest of the file, and with it the end mark added here."""
    number, length = 1, 0

    def lines() -> Iterator[str]:
        nonlocal length
        for line in _LINE.finditer(text):
            length += line.end() - line.start()
            check_row_length(length)
            meter.spend(Steps.WORD)
            yield f"{line[1]}\n"
        yield _END

    try:
        for row in _rows(lines(), separator):
            if row == [_END]:
                return
            if row and row[-1].endswith(_END):
                break
            yield row
            number, length = number + 1, 0
    except csv.Error:
        pass  # A cell past the csv module's size limit, which the message covers too.
    raise LinkError(LinkRefusal.UNCLOSED_QUOTE, row=number)
