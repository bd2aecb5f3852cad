"""How the cells of the reading layout look."""

from copy import copy
from dataclasses import replace

from openpyxl.styles import Alignment, Border, PatternFill, Side

from ..sheets import LEFT, WRAP, Style, font
from . import heights

INDENT = 3
INDENT_WIDTH = 5  # What that takes of a column, in digits.

UPLOADER_FILL = PatternFill("solid", fgColor="FFFFF2CC")
REPLY_FILL = PatternFill("solid", fgColor="FFF5F7FA")
ABOVE_A_THREAD = Border(top=Side("thin", color="FFB8C2CC"))

MINUTE = Style(LEFT, "yyyy-mm-dd hh:mm")
COUNT = Style(Alignment(horizontal="right", vertical="top", indent=1), "#,##0")
LINK = Style(LEFT, font=font(color="FF0563C1", underline="single"))
ID = Style(LEFT, font=font(color="FF6B7280"))
TROUBLE = Style(WRAP, font=font(color="FFB42318"))


def in_row(style: Style, *, is_nested: bool, by_uploader: bool) -> Style:
    style = replace(style, fill=REPLY_FILL) if is_nested else replace(style, border=ABOVE_A_THREAD)
    return replace(style, fill=UPLOADER_FILL) if by_uploader else style


def text(*, is_nested: bool, is_small: bool) -> Style:
    alignment = copy(WRAP)
    alignment.indent = INDENT * is_nested
    size = (heights.SMALL if is_small else heights.USUAL).size
    return Style(alignment, font=font(size=size))


def author(*, by_uploader: bool) -> Style:
    return Style(LEFT, font=font(bold=by_uploader))
