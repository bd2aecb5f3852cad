"""Find the YouTube links in an uploaded list."""

from collections.abc import Iterator
from pathlib import PurePath
from typing import BinaryIO

from django.utils.translation import gettext as _

from downloads import limits
from downloads.links.lists.delimited import decode, read_table
from downloads.links.lists.tables import scan_table
from downloads.links.text import Finding, Found, LinkError, check_opening, require, scan_text

__all__ = ["EXTENSIONS", "read_links"]

EXTENSIONS = (".txt", ".csv", ".tsv", ".xlsx")

_ZIP = b"PK\x03\x04"
# Excel's old container, which also holds every password-protected workbook.
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")


def read_links(name: str, file: BinaryIO) -> Found:
    """Return the file's links, or raise LinkError if it is unreadable, has none or too many."""
    extension = PurePath(name).suffix.lower()
    data = file.read(limits.UPLOAD_BYTES + 1)
    _check_size(data)
    _check_type(extension, data)
    nothing = _("No YouTube link found in this file. Add links, or a column headed “video id”.")
    return require(_scan(extension, data), if_nothing=nothing)


def _check_size(data: bytes) -> None:
    if not data:
        raise LinkError(_("This file is empty. Add the links and save it again."))
    if len(data) > limits.UPLOAD_BYTES:
        message = _("This file is larger than %(size)s MB. Keep only the links, or split it.")
        raise LinkError(message % {"size": limits.UPLOAD_BYTES // limits.MEGABYTE})


def _check_type(extension: str, data: bytes) -> None:
    if data.startswith(_COMPOUND_FILE) and _ENCRYPTED in data:
        raise LinkError(_("This workbook is password-protected. Save a copy without the password."))
    if data.startswith(_COMPOUND_FILE) or extension == ".xls":
        raise LinkError(_("This is an old Office file, such as .xls. Save it as .xlsx."))
    if extension not in EXTENSIONS:
        raise LinkError(_("This type of file cannot be read. Save it as .txt, .csv or .xlsx."))
    if data.startswith(_ZIP) and extension != ".xlsx":
        raise LinkError(_("This is a renamed workbook or archive, not text. Save it as .xlsx."))
    if extension == ".xlsx" and not data.startswith(_ZIP):
        raise LinkError(
            _("This file is named .xlsx but is not a workbook. Open it and save it as .xlsx.")
        )


def _scan(extension: str, data: bytes) -> Iterator[Finding]:
    if extension == ".xlsx":
        # Importing openpyxl is slow, and most processes never read a workbook.
        from downloads.links.lists.workbooks import read_sheets

        for sheet in read_sheets(data):
            yield from scan_table(sheet)
        return
    text = decode(data)
    if extension == ".txt" and "\t" not in text:
        yield from scan_text(text)
    else:
        check_opening(text, read_table(text), scan_table, cells_in=lambda row: len(row.texts) or 1)
        yield from scan_table(read_table(text))
