"""The Excel workbook: openpyxl's parts and the streamed rows in one archive."""

import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from io import BytesIO
from itertools import chain
from typing import IO, BinaryIO, TypeVar
from zipfile import ZIP_DEFLATED, ZipFile

from openpyxl import Workbook
from openpyxl.worksheet._writer import WorksheetWriter
from openpyxl.worksheet.worksheet import Worksheet
from openpyxl.writer.excel import ExcelWriter

from ..export import Export, Row
from . import rows, sheets
from .text import KEEPING_BLANKS, keep_returns

END_OF_ROWS = "</sheetData>"
DIMENSION = re.compile("<dimension [^>]*>")

Closable = TypeVar("Closable", ZipFile, IO[bytes])


def write(export: Export, out: BinaryIO) -> None:
    workbook = sheets.new_workbook()
    with _closing(ZipFile(out, "w", ZIP_DEFLATED, compresslevel=1)) as archive:
        unread = iter(export.rows)
        _write_comments(archive, workbook, export, unread)
        for left_over in unread:  # each turn takes up to a sheet's worth from `unread`
            _write_comments(archive, workbook, export, chain([left_over], unread))
        about = sheets.add_about_sheet(workbook, export.about(), export.zone)
        with _open_last_sheet(archive, workbook) as part:
            part.write(_xml(about).encode())
        AllButSheets(workbook, archive).write_data()


class AllButSheets(ExcelWriter):
    """Writes the styles, the list of sheets and the rest, for sheets already in the archive."""

    def write_worksheet(self, ws: Worksheet) -> None:
        self.manifest.append(ws)


def _write_comments(
    archive: ZipFile, workbook: Workbook, export: Export, unread: Iterator[Row]
) -> None:
    sheet = sheets.add_comments_sheet(workbook, export.columns)
    with _open_last_sheet(archive, workbook) as part:
        part.write(_before_rows(sheet))
        layout = rows.Layout(export.columns, sheets.style_ids(sheet), export.zone)
        sheets.add_filter(sheet, last_row=rows.stream(unread, part, layout))
        part.write(_after_rows(sheet))


def _before_rows(sheet: Worksheet) -> bytes:
    head, _, _ = _xml(sheet).partition(END_OF_ROWS)
    # The optional size is not known yet, and readers that trust it would stop after the header.
    return DIMENSION.sub("", head).encode()


def _after_rows(sheet: Worksheet) -> bytes:
    _, end, tail = _xml(sheet).partition(END_OF_ROWS)
    return (end + tail).encode()


def _xml(sheet: Worksheet) -> str:
    buffer = BytesIO()
    WorksheetWriter(sheet, buffer).write()
    # Without lxml, openpyxl protects neither carriage returns nor a text that is all blanks.
    return keep_returns(buffer.getvalue().decode()).replace("<t>", KEEPING_BLANKS)


def _open_last_sheet(archive: ZipFile, workbook: Workbook) -> AbstractContextManager[IO[bytes]]:
    return _closing(archive.open(f"xl/worksheets/sheet{len(workbook.worksheets)}.xml", "w"))


@contextmanager
def _closing(file: Closable) -> Iterator[Closable]:
    """Closing writes too, and on a full disk that must not hide the error that came first."""
    try:
        yield file
    except BaseException:
        with suppress(OSError):
            file.close()
        raise
    file.close()
