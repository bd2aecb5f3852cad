"""Check an uploaded list, and tell from its content which reader it needs."""

import re
from collections.abc import Iterator
from pathlib import PurePath
from typing import BinaryIO

import chardet

from downloads import limits
from downloads.links.lists import exports
from downloads.links.lists.delimited import looks_like_table, read_table
from downloads.links.lists.parts import Parts
from downloads.links.lists.records import read_records, scan_records
from downloads.links.lists.tables import scan_tables
from downloads.links.meter import Meter
from downloads.links.refusals import LinkError, LinkRefusal
from downloads.links.text import Finding, scan_text

ZIP = b"PK\x03\x04"
# Excel's old container, which also holds every password-protected workbook.
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")

_PARQUET = b"PAR1"  # The few texts that it does not compress could pass for a list.

_TABLE_ENDINGS = {".csv", ".tsv", ".tab"}
_MARKUP = re.compile(r"\s*+<(?!https?:)")
# A short file fits many rarer ones too. Links survive a wrong choice among these.
_ENCODINGS = [
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("gb18030", "big5hkscs", "cp932", "cp949", "cp1252", "cp1251"),
]


def scan_file(file: BinaryIO, meter: Meter) -> Iterator[Finding]:
    data = content_of(file)
    if data.startswith(ZIP):
        return _scan_archive(data, meter)
    if exports.is_own_text(data):
        return exports.scan_own_text(data, meter)
    return _scan_text(decode(data), PurePath(file.name).suffix.lower(), meter)


def content_of(file: BinaryIO) -> bytes:
    data = file.read(limits.UPLOAD_BYTES + 1)
    if not data:
        raise LinkError(LinkRefusal.EMPTY_FILE)
    if len(data) > limits.UPLOAD_BYTES:
        raise LinkError(LinkRefusal.FILE_TOO_LARGE, size=limits.UPLOAD_BYTES // limits.MEGABYTE)
    if data.startswith(_COMPOUND_FILE) and _ENCRYPTED in data:
        raise LinkError(LinkRefusal.PASSWORD_PROTECTED)
    if data.startswith(_COMPOUND_FILE):
        raise LinkError(LinkRefusal.OLD_OFFICE_FILE)
    if data.startswith(_PARQUET) and data.endswith(_PARQUET):
        raise LinkError(LinkRefusal.PARQUET)
    return data


def decode(data: bytes) -> str:
    sample = data.replace(b"\x1b", b" ")  # A terminal's colour codes would pass for binary data.
    found = chardet.detect(sample, max_bytes=len(data), include_encodings=_ENCODINGS)
    if not found["encoding"]:
        raise LinkError(LinkRefusal.UNKNOWN_FILE_TYPE)
    return data.decode(found["encoding"], "replace")


def _scan_text(text: str, ending: str, meter: Meter) -> Iterator[Finding]:
    if records := read_records(text, meter):
        return scan_records([value for _line, value in records], meter)
    if ending in _TABLE_ENDINGS or (not _MARKUP.match(text) and looks_like_table(text)):
        return scan_tables([read_table(text, meter)], meter)
    return scan_text(text, meter)


def _scan_archive(data: bytes, meter: Meter) -> Iterator[Finding]:
    # Importing openpyxl is slow, and most processes never read a workbook.
    from downloads.links.lists.workbooks import Workbook

    try:
        parts = Parts(data, meter)
        if exports.is_package(parts):
            return exports.scan_package(parts, meter)
        if "_rels/.rels" not in parts:
            raise LinkError(LinkRefusal.ARCHIVE)
        book = Workbook(parts, meter)
        sheets = exports.sheets_to_read(book)
    except LinkError:
        raise
    except Exception as error:  # The zip, XML and formula readers share no error class.
        raise LinkError(LinkRefusal.DAMAGED_WORKBOOK) from error
    return scan_tables(sheets, meter)
