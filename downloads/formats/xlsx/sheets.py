"""The sheets' layout, and all of About."""

from collections.abc import Sequence
from datetime import datetime
from zoneinfo import ZoneInfo

from openpyxl import Workbook
from openpyxl.cell.cell import Cell as SheetCell
from openpyxl.cell.rich_text import CellRichText
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.worksheet import Worksheet

from ..export import COLUMNS, About, Cell
from . import styles
from .rows import StyleIds
from .text import runs

WIDTHS = {
    "comment_id": 31,  # Any narrower, and a thread's id spills into its empty parent_id.
    "parent_id": 13,
    "video_id": 15,
    "author": 24,
    "author_channel_id": 21,
    "text": 70,
    "likes": 12,
    "reply_count": 15,
    "published_at": 21,
    "updated_at": 21,
    "by_uploader": 15,
    "has_image": 14,
    "url": 50,
}
ABOUT_WIDTHS = (28, 70)
ABOUT_OTHER_WIDTH = 22


def new_workbook() -> Workbook:
    workbook = Workbook()
    workbook.remove(workbook.worksheets[0])
    workbook.properties.creator = "Threadsheet"
    return workbook


def add_comments_sheet(workbook: Workbook) -> Worksheet:
    """Add the next sheet of comments, with only its header."""
    number = len(workbook.worksheets) + 1
    sheet: Worksheet = workbook.create_sheet("Comments" if number == 1 else f"Comments {number}")
    sheet.append([_text_cell(sheet, name, styles.LABEL) for name in COLUMNS])
    _set_widths(sheet, [WIDTHS[name] for name in COLUMNS])
    sheet.freeze_panes = "A2"
    return sheet


def add_filter(sheet: Worksheet, last_row: int) -> None:
    sheet.auto_filter.ref = f"A1:{get_column_letter(len(COLUMNS))}{last_row}"


def style_ids(sheet: Worksheet) -> StyleIds:
    """Have openpyxl number the styles that the streamed rows refer to."""
    return StyleIds(
        plain=styles.PLAIN.new_cell(sheet).style_id,
        wrapped=styles.WRAPPED.new_cell(sheet).style_id,
        number=styles.NUMBER.new_cell(sheet).style_id,
        time=styles.TIME.new_cell(sheet).style_id,
        boolean=styles.BOOLEAN.new_cell(sheet).style_id,
    )


def add_about_sheet(workbook: Workbook, about: About, zone: ZoneInfo) -> Worksheet:
    sheet: Worksheet = workbook.create_sheet("About")
    for label, value in about.facts:
        sheet.append([_text_cell(sheet, label, styles.LABEL), _cell(sheet, value, zone)])
    sheet.append([])
    for index, values in enumerate(about.table):
        style = styles.WRAPPED if index else styles.LABEL
        sheet.append([_cell(sheet, value, zone, style) for value in values])
    others = [ABOUT_OTHER_WIDTH] * (sheet.max_column - len(ABOUT_WIDTHS))
    _set_widths(sheet, [*ABOUT_WIDTHS, *others])
    return sheet


def _cell(
    sheet: Worksheet, value: Cell, zone: ZoneInfo, style: styles.Style = styles.WRAPPED
) -> SheetCell:
    if isinstance(value, datetime):
        style, value = styles.TIME, value.astimezone(zone).replace(tzinfo=None)
    elif value is not None and not isinstance(value, int):
        return _text_cell(sheet, value, style)
    cell = style.new_cell(sheet)
    cell.value = value
    return cell


def _text_cell(sheet: Worksheet, text: str, style: styles.Style) -> SheetCell:
    cell = style.new_cell(sheet)
    pieces = runs(str(text))
    # The public setter takes some texts for formulas or errors, and silently cuts long ones.
    cell._value = pieces[0] if len(pieces) == 1 else CellRichText(pieces)  # type: ignore[attr-defined]
    cell.data_type = "s"
    return cell


def _set_widths(sheet: Worksheet, widths: Sequence[int]) -> None:
    for column, width in enumerate(widths, 1):
        sheet.column_dimensions[get_column_letter(column)].width = width
