"""How the cells of the reading layout look."""

from copy import copy
from dataclasses import replace
from typing import Literal

from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
from openpyxl.styles.fonts import DEFAULT_FONT

from ..sheets import LEFT, WRAP, Style
from . import heights

INDENT = 3
INDENT_WIDTH = 5  # What that takes of a column, in digits.

UPLOADER_FILL = PatternFill("solid", fgColor="FFFFF2CC")
REPLY_FILL = PatternFill("solid", fgColor="FFF5F7FA")
ABOVE_A_THREAD = Border(top=Side("thin", color="FFB8C2CC"))


def _font(color: str, underline: Literal["single"] | None = None) -> Font:
    return Font(name=DEFAULT_FONT.name, size=DEFAULT_FONT.size, color=color, underline=underline)


MINUTE = Style(LEFT, "yyyy-mm-dd hh:mm")
COUNT = Style(Alignment(horizontal="right", vertical="top", indent=1), "#,##0")
LINK = Style(LEFT, font=_font("FF0563C1", underline="single"))
ID = Style(LEFT, font=_font("FF6B7280"))
TROUBLE = Style(WRAP, font=_font("FFB42318"))


def in_row(style: Style, *, is_nested: bool, by_uploader: bool) -> Style:
    style = replace(style, fill=REPLY_FILL) if is_nested else replace(style, border=ABOVE_A_THREAD)
    return replace(style, fill=UPLOADER_FILL) if by_uploader else style


def text(*, is_nested: bool, is_small: bool) -> Style:
    alignment = copy(WRAP)
    alignment.indent = INDENT * is_nested
    size = (heights.SMALL if is_small else heights.USUAL).size
    return Style(alignment, font=Font(name=DEFAULT_FONT.name, size=size))


def author(*, by_uploader: bool) -> Style:
    return Style(LEFT, font=Font(name=DEFAULT_FONT.name, size=DEFAULT_FONT.size, bold=by_uploader))
