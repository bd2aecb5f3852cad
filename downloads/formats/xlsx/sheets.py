"""What openpyxl authors: the styles, the sheets' layout, and all of About."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

from openpyxl import Workbook
from openpyxl.cell.cell import Cell as SheetCell
from openpyxl.cell.rich_text import CellRichText
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.styles.fonts import DEFAULT_FONT
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.worksheet import Worksheet

from ..export import About, Cell, Column, Kind
from .text import runs

ABOUT_WIDTHS = (28, 70)
ABOUT_OTHER_WIDTH = 22

LEFT = Alignment(horizontal="left", vertical="top")
WRAP = Alignment(horizontal="left", vertical="top", wrap_text=True)
NO_FILL = PatternFill()


@dataclass(frozen=True)
class Style:
    alignment: Alignment
    number_format: str = "General"
    font: Font = DEFAULT_FONT
    fill: PatternFill = NO_FILL

    def new_cell(self, sheet: Worksheet) -> SheetCell:
        """Make an empty cell, which gets its place when it is appended to the sheet."""
        cell = SheetCell(sheet, row=1, column=1)
        cell.alignment = self.alignment
        cell.number_format = self.number_format
        cell.font = self.font
        cell.fill = self.fill
        return cell


PLAIN = Style(LEFT)
WRAPPED = Style(WRAP)
NUMBER = Style(Alignment(horizontal="right", vertical="top", indent=2))
TIME = Style(LEFT, "yyyy-mm-dd hh:mm:ss")
BOOLEAN = Style(LEFT, '"TRUE";"TRUE";"FALSE"')  # or LibreOffice may show 1 and 0
LABEL = Style(
    WRAP,
    font=Font(name=DEFAULT_FONT.name, size=DEFAULT_FONT.size, bold=True),
    fill=PatternFill("solid", fgColor="FFE8EDF3"),
)
STYLES = {
    Kind.TEXT: PLAIN,
    Kind.OPTIONAL_TEXT: PLAIN,
    Kind.LONG_TEXT: WRAPPED,
    Kind.NUMBER: NUMBER,
    Kind.TIME: TIME,
    Kind.BOOLEAN: BOOLEAN,
}


def new_workbook() -> Workbook:
    workbook = Workbook()
    workbook.remove(workbook.worksheets[0])
    workbook.properties.creator = "Threadsheet"
    return workbook


def add_comments_sheet(workbook: Workbook, columns: Sequence[Column]) -> Worksheet:
    """Add the next sheet of comments, with only its header."""
    number = len(workbook.worksheets) + 1
    sheet: Worksheet = workbook.create_sheet("Comments" if number == 1 else f"Comments {number}")
    sheet.append([_text_cell(sheet, column.name, LABEL) for column in columns])
    _set_widths(sheet, [column.width for column in columns])
    sheet.freeze_panes = "A2"
    return sheet


def add_filter(sheet: Worksheet, last_row: int) -> None:
    sheet.auto_filter.ref = f"A1:{get_column_letter(sheet.max_column)}{last_row}"


def style_ids(sheet: Worksheet) -> dict[Kind, int]:
    """Have openpyxl number the styles that the streamed rows refer to."""
    return {kind: style.new_cell(sheet).style_id for kind, style in STYLES.items()}


def add_about_sheet(workbook: Workbook, about: About, zone: ZoneInfo) -> Worksheet:
    sheet: Worksheet = workbook.create_sheet("About")
    for label, value in about.facts:
        sheet.append([_text_cell(sheet, label, LABEL), _cell(sheet, value, zone)])
    sheet.append([])
    for index, values in enumerate(about.table):
        style = WRAPPED if index else LABEL
        sheet.append([_cell(sheet, value, zone, style) for value in values])
    others = [ABOUT_OTHER_WIDTH] * (sheet.max_column - len(ABOUT_WIDTHS))
    _set_widths(sheet, [*ABOUT_WIDTHS, *others])
    return sheet


def _cell(sheet: Worksheet, value: Cell, zone: ZoneInfo, style: Style = WRAPPED) -> SheetCell:
    if isinstance(value, datetime):
        style, value = TIME, value.astimezone(zone).replace(tzinfo=None)
    elif value is not None and not isinstance(value, int):
        return _text_cell(sheet, value, style)
    cell = style.new_cell(sheet)
    cell.value = value
    return cell


def _text_cell(sheet: Worksheet, text: str, style: Style) -> SheetCell:
    cell = style.new_cell(sheet)
    pieces = runs(str(text))
    # The public setter takes some texts for formulas or errors, and silently cuts long ones.
    cell._value = pieces[0] if len(pieces) == 1 else CellRichText(pieces)  # type: ignore[attr-defined]
    cell.data_type = "s"
    return cell


def _set_widths(sheet: Worksheet, widths: Sequence[int]) -> None:
    for column, width in enumerate(widths, 1):
        sheet.column_dimensions[get_column_letter(column)].width = width
