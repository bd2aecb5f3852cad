"""What openpyxl authors: the styles, the headers, and the sheets that are short."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any
from weakref import WeakKeyDictionary
from zoneinfo import ZoneInfo

from openpyxl import Workbook
from openpyxl.cell.cell import Cell as SheetCell
from openpyxl.cell.rich_text import CellRichText
from openpyxl.styles import Alignment, Border, Font, PatternFill
from openpyxl.styles.borders import DEFAULT_BORDER
from openpyxl.styles.cell_style import StyleArray
from openpyxl.styles.fonts import DEFAULT_FONT
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.worksheet import Worksheet

from downloads.formats.export import Cell
from downloads.formats.xlsx.rows import runs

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
    border: Border = DEFAULT_BORDER
    # openpyxl takes longer to look a style up than to write a cell, so it is asked once a sheet.
    _numbers: WeakKeyDictionary[Worksheet, StyleArray] = field(
        default_factory=WeakKeyDictionary, init=False, compare=False, repr=False
    )

    def new_cell(self, sheet: Worksheet) -> SheetCell:
        """Make an empty cell, which gets its place when it is appended to the sheet."""
        if sheet not in self._numbers:
            self._numbers[sheet] = self._numbered_in(sheet)
        return SheetCell(sheet, row=1, column=1, style_array=self._numbers[sheet])

    def _numbered_in(self, sheet: Worksheet) -> StyleArray:
        cell = SheetCell(sheet, row=1, column=1)
        cell.alignment = self.alignment
        cell.number_format = self.number_format
        cell.font = self.font
        cell.fill = self.fill
        cell.border = self.border
        return cell._style  # type: ignore[attr-defined, no-any-return]

    def id_in(self, sheet: Worksheet) -> int:
        """Have openpyxl number the style, for the streamed rows to refer to."""
        return self.new_cell(sheet).style_id


def font(**changes: Any) -> Font:
    return Font(**{"name": DEFAULT_FONT.name, "size": DEFAULT_FONT.size, **changes})


PLAIN = Style(LEFT)
WRAPPED = Style(WRAP)
NUMBER = Style(Alignment(horizontal="right", vertical="top", indent=2))
TIME = Style(LEFT, "yyyy-mm-dd hh:mm:ss")
LABEL = Style(WRAP, font=font(bold=True), fill=PatternFill("solid", fgColor="FFE8EDF3"))


def new_workbook() -> Workbook:
    workbook = Workbook()
    workbook.remove(workbook.worksheets[0])
    workbook.properties.creator = "Threadsheet"
    return workbook


def add_table(workbook: Workbook, name: str, headings: Sequence[tuple[str, int]]) -> Worksheet:
    """Add a sheet with only a header, from texts and widths. Those of one name are numbered."""
    number = 1 + sum(each.startswith(name) for each in workbook.sheetnames)
    sheet: Worksheet = workbook.create_sheet(name if number == 1 else f"{name} {number}")
    sheet.append([_text_cell(sheet, text, LABEL) for text, _ in headings])
    _set_widths(sheet, [width for _, width in headings])
    sheet.freeze_panes = "A2"
    return sheet


def add_filter(sheet: Worksheet, last_row: int) -> None:
    sheet.auto_filter.ref = f"A1:{get_column_letter(sheet.max_column)}{last_row}"


def add_about(
    workbook: Workbook,
    name: str,
    facts: Sequence[tuple[str, Cell]],
    table: Sequence[Sequence[Cell]],
    zone: ZoneInfo,
) -> Worksheet:
    sheet: Worksheet = workbook.create_sheet(name)
    for label, value in facts:
        sheet.append([_text_cell(sheet, label, LABEL), cell_of(sheet, value, zone)])
    sheet.append([])
    for index, values in enumerate(table):
        style = WRAPPED if index else LABEL
        sheet.append([cell_of(sheet, value, zone, style) for value in values])
    others = [ABOUT_OTHER_WIDTH] * (sheet.max_column - len(ABOUT_WIDTHS))
    _set_widths(sheet, [*ABOUT_WIDTHS, *others])
    return sheet


def cell_of(sheet: Worksheet, value: Cell, zone: ZoneInfo, style: Style = WRAPPED) -> SheetCell:
    if isinstance(value, datetime):
        style = style if style.number_format != PLAIN.number_format else TIME
        value = value.astimezone(zone).replace(tzinfo=None)
    elif value is not None and not isinstance(value, int | float):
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
