"""How the cells of the reading layout look, and how high their rows are."""

from copy import copy
from dataclasses import replace
from typing import NamedTuple

from openpyxl.styles import Alignment, Border, PatternFill, Side

from downloads.formats.xlsx.sheets import LEFT, WRAP, Style, font

INDENT = 3
INDENT_WIDTH = 5  # What that takes of a column, in digits.

UPLOADER_FILL = PatternFill("solid", fgColor="FFFFF2CC")
REPLY_FILL = PatternFill("solid", fgColor="FFF5F7FA")
ABOVE_A_THREAD = Border(top=Side("thin", color="FFB8C2CC"))

MINUTE = Style(LEFT, "yyyy-mm-dd hh:mm")
COUNT = Style(Alignment(horizontal="right", vertical="top", indent=1), "#,##0")
LINK = Style(LEFT, font=font(color="FF0563C1", underline="single"))
ID = Style(LEFT, font=font(color="FF6B7280"))
WARNING = Style(WRAP, font=font(color="FFB42318"))

HIGHEST_ROW = 409  # Excel's limit, in points.
PADDING = 4
CAPITALS = 1.25  # Their width, in digits. Other Latin text is narrower, which pays for wrapping.
PER_FURTHER_BYTE = 0.6  # So a Chinese character is 2.2 digits wide, and an emoji 2.8.


def in_row(style: Style, *, is_nested: bool, by_uploader: bool) -> Style:
    style = replace(style, fill=REPLY_FILL) if is_nested else replace(style, border=ABOVE_A_THREAD)
    return replace(style, fill=UPLOADER_FILL) if by_uploader else style


def text(*, is_nested: bool, is_small: bool) -> Style:
    alignment = copy(WRAP)
    alignment.indent = INDENT * is_nested
    size = (SMALL if is_small else USUAL).size
    return Style(alignment, font=font(size=size))


def author(*, by_uploader: bool) -> Style:
    return Style(LEFT, font=font(bold=by_uploader))


class TypeSize(NamedTuple):
    size: int
    line_height: int  # Enough for Chinese fonts, which are the taller.


USUAL, SMALL = TypeSize(11, 16), TypeSize(8, 12)


def height_of(text: str, width: float, type: TypeSize = USUAL) -> int:
    """Return a text's height in points, in a column that is `width` usual digits wide.

    LibreOffice does not work that out as it opens a file.
    """
    if len(text) * CAPITALS < width and text.isascii() and text.isprintable():  # As most are.
        return type.line_height + PADDING
    room = width * USUAL.size / type.size / (CAPITALS if text.isupper() else 1)
    lines = 0
    for line in text.splitlines():
        further = 0 if line.isascii() else len(line.encode(errors="replace")) - len(line)
        lines += 1 + int((len(line) + PER_FURTHER_BYTE * further) / room)
    return (lines or 1) * type.line_height + PADDING
