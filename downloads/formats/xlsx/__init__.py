"""The Excel workbook: openpyxl's parts and the streamed rows in one archive."""

import re
from collections.abc import Iterator
from contextlib import AbstractContextManager
from io import BytesIO
from itertools import chain
from typing import IO, BinaryIO
from zipfile import ZipFile

from openpyxl.worksheet._writer import WorksheetWriter
from openpyxl.worksheet.worksheet import Worksheet
from openpyxl.writer.excel import ExcelWriter

from downloads.formats.archives import closing, new_archive
from downloads.formats.export import Export, Row
from downloads.formats.xlsx import data, reading, rows, sheets
from downloads.formats.xlsx.rows import KEEPING_BLANKS, keep_returns

END_OF_ROWS = "</sheetData>"
DIMENSION = re.compile("<dimension [^>]*>")

Layout = data.Layout | reading.Layout


def write(export: Export, out: BinaryIO) -> None:
    workbook = sheets.new_workbook()
    layout: Layout = (reading if export.for_reading else data).Layout(workbook, export)
    with new_archive(out) as archive:
        unread = iter(export.rows)
        _write_comments(archive, layout, unread)
        for left_over in unread:  # each turn takes up to a sheet's worth from `unread`
            _write_comments(archive, layout, chain([left_over], unread))
        for sheet in layout.add_other_sheets():
            with _open(archive, sheet) as part:
                part.write(_xml(sheet).encode())
        WorkbookWriter(workbook, archive).write_data()


class WorkbookWriter(ExcelWriter):
    """Writes the styles, the list of sheets and the rest, for sheets already in the archive."""

    def write_worksheet(self, ws: Worksheet) -> None:
        self.manifest.append(ws)


def _write_comments(archive: ZipFile, layout: Layout, unread: Iterator[Row]) -> None:
    sheet, elements = layout.add_comments_sheet()
    with _open(archive, sheet) as part:
        head, end, _ = _xml(sheet).partition(END_OF_ROWS)
        # The optional size is not known yet, and readers that trust it would stop after the header.
        part.write(DIMENSION.sub("", head).encode())
        sheets.add_filter(sheet, last_row=rows.stream(unread, part, elements))
        _, _, tail = _xml(sheet).partition(END_OF_ROWS)  # It now has the filter.
        part.write((end + tail).encode())


def _xml(sheet: Worksheet) -> str:
    writer = WorksheetWriter(sheet, buffer := BytesIO())
    writer.write()
    sheet._rels = writer._rels  # type: ignore[attr-defined]  # The targets of its links.
    # Without lxml, openpyxl protects neither carriage returns nor a text that is all blanks.
    return keep_returns(buffer.getvalue().decode()).replace("<t>", KEEPING_BLANKS)


def _open(archive: ZipFile, sheet: Worksheet) -> AbstractContextManager[IO[bytes]]:
    assert sheet.parent
    return closing(archive.open(f"xl/worksheets/sheet{sheet.parent.index(sheet) + 1}.xml", "w"))
