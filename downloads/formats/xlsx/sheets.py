"""What the sheets look like, and all of About."""

from collections.abc import Sequence
from datetime import datetime
from zoneinfo import ZoneInfo

from openpyxl import Workbook
from openpyxl.cell.cell import Cell as SheetCell
from openpyxl.cell.rich_text import CellRichText
from openpyxl.styles import Alignment, Font, NamedStyle, PatternFill
from openpyxl.styles.fonts import DEFAULT_FONT
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.worksheet import Worksheet

from ..export import COLUMNS, About, Cell
from .rows import StyleIds
from .text import cell_text

WIDTHS = {
    "comment_id": 15,
    "parent_id": 13,
    "video_id": 14,
    "author": 24,
    "author_channel_id": 21,
    "text": 70,
    "likes": 9,
    "reply_count": 15,
    "published_at": 20,
    "updated_at": 20,
    "by_uploader": 15,
    "has_image": 14,
    "url": 50,
}
ABOUT_WIDTHS = (28, 70)
ABOUT_OTHER_WIDTH = 22
DATE_FORMAT = "yyyy-mm-dd hh:mm:ss"


def new_workbook() -> Workbook:
    workbook = Workbook()
    workbook.remove(workbook.worksheets[0])
    workbook.properties.creator = "Threadsheet"
    for style in _named_styles():
        workbook.add_named_style(style)
    return workbook


def _named_styles() -> list[NamedStyle]:
    top = Alignment(vertical="top")
    wrapped = Alignment(horizontal="left", vertical="top", wrap_text=True)
    bold = Font(name=DEFAULT_FONT.name, size=DEFAULT_FONT.size, bold=True)
    shaded = PatternFill("solid", fgColor="FFE8EDF3")
    return [
        NamedStyle("Plain", font=DEFAULT_FONT, alignment=top),
        NamedStyle("Wrapped", font=DEFAULT_FONT, alignment=wrapped),
        NamedStyle("Time", font=DEFAULT_FONT, alignment=wrapped, number_format=DATE_FORMAT),
        NamedStyle("Label", font=bold, alignment=wrapped, fill=shaded),
    ]


def add_comments_sheet(workbook: Workbook) -> Worksheet:
    """Add the next sheet of comments, with only its header."""
    number = len(workbook.worksheets) + 1
    sheet: Worksheet = workbook.create_sheet("Comments" if number == 1 else f"Comments {number}")
    for column, name in enumerate(COLUMNS, 1):
        sheet.cell(1, column, name).style = "Label"
    _set_widths(sheet, [WIDTHS[name] for name in COLUMNS])
    sheet.freeze_panes = "A2"
    return sheet


def add_filter(sheet: Worksheet, last_row: int) -> None:
    sheet.auto_filter.ref = f"A1:{get_column_letter(len(COLUMNS))}{last_row}"


def style_ids(sheet: Worksheet) -> StyleIds:
    """Have openpyxl number the styles that the streamed rows refer to."""

    def style_id(name: str) -> int:
        cell = SheetCell(sheet, row=1, column=1)  # never placed in the sheet
        cell.style = name
        return cell.style_id

    return StyleIds(plain=style_id("Plain"), wrapped=style_id("Wrapped"), date=style_id("Time"))


def add_about_sheet(workbook: Workbook, about: About, zone: ZoneInfo) -> Worksheet:
    sheet: Worksheet = workbook.create_sheet("About")
    for label, value in about.facts:
        sheet.append([_cell(sheet, label, zone, "Label"), _cell(sheet, value, zone, "Wrapped")])
    sheet.append([])
    for index, values in enumerate(about.table):
        style = "Wrapped" if index else "Label"
        sheet.append([_cell(sheet, value, zone, style) for value in values])
    others = [ABOUT_OTHER_WIDTH] * (sheet.max_column - len(ABOUT_WIDTHS))
    _set_widths(sheet, [*ABOUT_WIDTHS, *others])
    return sheet


def _cell(sheet: Worksheet, value: Cell, zone: ZoneInfo, style: str) -> SheetCell:
    cell = SheetCell(sheet, row=1, column=1)  # appending it sets its place
    cell.style = "Time" if isinstance(value, datetime) else style
    if isinstance(value, datetime):
        cell.value = value.astimezone(zone).replace(tzinfo=None)
    elif isinstance(value, int):
        cell.value = value
    elif value:
        # openpyxl would take a plain string for a formula or an error, and cut a long one.
        cell.value = CellRichText(cell_text(str(value)))
    return cell


def _set_widths(sheet: Worksheet, widths: Sequence[int]) -> None:
    for column, width in enumerate(widths, 1):
        sheet.column_dimensions[get_column_letter(column)].width = width
