"""How high a row must be to show a text. LibreOffice does not work that out as it opens a file."""

from typing import NamedTuple

HIGHEST_ROW = 409  # Excel's limit, in points.
PADDING = 4
CAPITALS = 1.25  # Their width, in digits. Other Latin text is narrower, which pays for wrapping.
PER_FURTHER_BYTE = 0.6  # So a Chinese character is 2.2 digits wide, and an emoji 2.8.


class Type(NamedTuple):
    size: int
    line_height: int  # Enough for Chinese fonts, which are the taller.


USUAL, SMALL = Type(11, 16), Type(8, 12)


def needed(text: str, width: float, type: Type = USUAL) -> int:
    """In points, in a column that is `width` digits of the usual type wide."""
    if len(text) * CAPITALS < width and text.isascii() and text.isprintable():  # As most are.
        return type.line_height + PADDING
    room = width * USUAL.size / type.size / (CAPITALS if text.isupper() else 1)
    lines = 0
    for line in text.splitlines():
        further = 0 if line.isascii() else len(line.encode(errors="replace")) - len(line)
        lines += 1 + int((len(line) + PER_FURTHER_BYTE * further) / room)
    return (lines or 1) * type.line_height + PADDING
