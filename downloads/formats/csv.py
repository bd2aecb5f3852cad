"""CSV, for spreadsheets: text that would run as a formula gains an apostrophe."""

import codecs
import csv
import re
from datetime import datetime
from typing import BinaryIO
from zoneinfo import ZoneInfo

from .export import COLUMNS, Export
from .values import iso_time, well_formed

# An import may drop leading blanks and NULs, so they do not make a formula harmless.
FORMULA_START = re.compile(r"[\t\r]|[\s\0]*[=+\-@]")


def write(export: Export, out: BinaryIO) -> None:
    out.write(codecs.BOM_UTF8)  # without it Excel assumes a legacy code page
    table = csv.writer(codecs.getwriter("utf-8")(out))
    table.writerow(COLUMNS)
    table.writerows([_field(value, export.zone) for value in row] for row in export.rows)


def _field(value: object, zone: ZoneInfo) -> object:
    if isinstance(value, str):
        return well_formed("'" + value if FORMULA_START.match(value) else value)
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, datetime):
        return iso_time(value, zone)
    return value
