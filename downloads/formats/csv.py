"""CSV, for spreadsheets: text that would run as a formula gains an apostrophe."""

import codecs
import csv
import re
from datetime import datetime
from typing import BinaryIO
from zoneinfo import ZoneInfo

from .export import COLUMNS, Export
from .values import iso_time, well_formed

# No formula starts with -), and the emoticon ;-) is common.
SIGN = r"(?!-\))[=+\-@＝＋－＠]"
# An import may drop leading blanks and NULs, so they do not make a formula harmless.
FORMULA_START = re.compile(rf"[\t\r]|[\s\0]*{SIGN}")
# Where the list separator is a semicolon, our quotes stand in mid-cell and protect nothing. A cell
# then starts at each semicolon and line break, and a quote there, once doubled, reads as nothing.
BLANKS = r"(?:[^\S\r\n]|\0)*+"
BEFORE_INNER_FORMULA = re.compile(rf'[;\r\n]{BLANKS}"?{BLANKS}(?={SIGN})')


def write(export: Export, out: BinaryIO) -> None:
    out.write(codecs.BOM_UTF8)  # without it Excel assumes a legacy code page
    table = csv.writer(codecs.getwriter("utf-8")(out))
    table.writerow(COLUMNS)
    table.writerows([_field(value, export.zone) for value in row] for row in export.rows)


def _field(value: object, zone: ZoneInfo) -> object:
    if isinstance(value, str):
        return well_formed(_guarded(value))
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, datetime):
        return iso_time(value, zone)
    return value


def _guarded(text: str) -> str:
    if FORMULA_START.match(text):
        text = "'" + text
    return BEFORE_INNER_FORMULA.sub(_add_apostrophe, text)


def _add_apostrophe(match: re.Match[str]) -> str:
    return match[0] + "'"
